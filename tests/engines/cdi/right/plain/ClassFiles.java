package plain;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Reflection gives methods in no fixed order, so the order of declaration is read from the file. */
final class ClassFiles {
    private ClassFiles() {}

    static List<Method> methodsInOrder(Class<?> type) {
        String file = "/" + type.getName().replace('.', '/') + ".class";
        try (var in = new DataInputStream(type.getResourceAsStream(file))) {
            in.skipNBytes(8); // the magic number and the version
            String[] texts = readConstants(in);
            in.skipNBytes(6); // the flags, the class and its base
            in.skipNBytes(2L * in.readUnsignedShort()); // the interfaces
            readMembers(in, texts); // the fields
            List<String> methods = readMembers(in, texts);
            return Arrays.stream(type.getDeclaredMethods())
                    .filter(it -> !it.isSynthetic())
                    .sorted(Comparator.comparingInt(it -> methods.indexOf(keyOf(it))))
                    .toList();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static String keyOf(Method method) {
        var type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        return method.getName() + type.toMethodDescriptorString();
    }

    /** The tags are those of section 4.4 of the JVM's specification. */
    private static String[] readConstants(DataInputStream in) throws IOException {
        var texts = new String[in.readUnsignedShort()];
        for (int place = 1; place < texts.length; place++) {
            switch (in.readUnsignedByte()) {
                case 1 -> texts[place] = in.readUTF();
                case 7, 8, 16, 19, 20 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                case 5, 6 -> {
                    in.skipNBytes(8);
                    place++;
                }
                default -> in.skipNBytes(4);
            }
        }
        return texts;
    }

    private static List<String> readMembers(DataInputStream in, String[] texts) throws IOException {
        var keys = new ArrayList<String>();
        for (int members = in.readUnsignedShort(); members > 0; members--) {
            in.skipNBytes(2); // the flags
            keys.add(texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()]);
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipNBytes(2); // the name
                in.skipNBytes(in.readInt());
            }
        }
        return keys;
    }
}
