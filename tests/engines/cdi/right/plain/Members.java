package plain;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reflection that several parts need. */
public final class Members {
    private Members() {}

    public static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    static Class<?> raw(Type type) {
        return switch (type) {
            case Class<?> plain -> plain;
            case ParameterizedType generic -> raw(generic.getRawType());
            default -> Object.class;
        };
    }

    static List<Field> publicFields(Class<?> type) {
        return Arrays.stream(type.getFields())
                .filter(it -> (it.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                .toList();
    }

    /** Those of a record's components, or else of its public fields. */
    static List<Object> valuesOf(Object holder) throws ReflectiveOperationException {
        var values = new ArrayList<>();
        if (holder instanceof Record) {
            for (RecordComponent component : holder.getClass().getRecordComponents()) {
                values.add(component.getAccessor().invoke(holder));
            }
        }
        for (Field field : publicFields(holder.getClass())) {
            values.add(field.get(holder));
        }
        return values;
    }
}
