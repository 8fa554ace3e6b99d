package agentic.tck;

import com.sun.source.util.JavacTask;
import com.sun.tools.javac.api.JavacTaskPool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Turns the source of a case into a class loader of its own, in memory. */
final class CaseCompiler {
    private static final List<String> OPTIONS =
            List.of("-parameters", "-proc:none", "-implicit:none", "-Xlint:none", "-nowarn");
    /** The names and literals of every case stay in a pool, so it is renewed now and then. */
    private static final int CASES_FOR_A_POOL = 200;

    /** One for all cases, since it keeps the index of every jar. */
    private final JavaFileManager files;
    /**
     * The pool of jshell, which keeps the symbols of the libraries from case to case. Most of the
     * time of a new compiler goes into reading them again.
     */
    private JavacTaskPool pool;
    private int cases;
    private Map<String, ByteArrayOutputStream> classFiles;

    static final class Failed extends Exception {
        Failed(String message) {
            super(message);
        }
    }

    CaseCompiler() throws IOException {
        var standard = ToolProvider.getSystemJavaCompiler()
                .getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        standard.setLocation(StandardLocation.SOURCE_PATH, List.of());
        files = new ForwardingJavaFileManager<>(standard) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String type, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(uri("output"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        var file = new ByteArrayOutputStream();
                        classFiles.put(fileOf(type), file);
                        return file;
                    }
                };
            }
        };
    }

    ClassLoader load(String source, String name) throws Failed {
        if (cases++ % CASES_FOR_A_POOL == 0) {
            pool = new JavacTaskPool(1);
        }
        classFiles = new HashMap<>();
        var input = new SimpleJavaFileObject(uri("sample/Case.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }
        };
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        if (!pool.getTask(null, files, diagnostics, OPTIONS, null, List.of(input), JavacTask::call)) {
            cases = 0; // an error can leave broken symbols behind
            throw new Failed(diagnostics.getDiagnostics().stream()
                    .filter(it -> it.getKind() == Diagnostic.Kind.ERROR)
                    .limit(3)
                    .map(it -> "line " + it.getLineNumber() + ": " + it.getMessage(Locale.ROOT))
                    .collect(Collectors.joining("\n")));
        }
        return new Loader(name, classFiles);
    }

    private static URI uri(String path) {
        return URI.create("memory:/" + path);
    }

    private static String fileOf(String type) {
        return type.replace('.', '/') + ".class";
    }

    /** It serves the class files too: an engine may read the order of declaration from them. */
    private static final class Loader extends ClassLoader {
        private final Map<String, ByteArrayOutputStream> classFiles;

        Loader(String name, Map<String, ByteArrayOutputStream> classFiles) {
            super(name, CaseCompiler.class.getClassLoader());
            this.classFiles = classFiles;
        }

        @Override
        protected Class<?> findClass(String type) throws ClassNotFoundException {
            var file = classFiles.get(fileOf(type));
            if (file == null) {
                throw new ClassNotFoundException(type);
            }
            return defineClass(type, file.toByteArray(), 0, file.size());
        }

        @Override
        protected URL findResource(String path) {
            var file = classFiles.get(path);
            if (file == null) {
                return null;
            }
            try {
                return URL.of(uri(path), new URLStreamHandler() {
                    @Override
                    protected URLConnection openConnection(URL url) {
                        return new URLConnection(url) {
                            @Override
                            public void connect() {}

                            @Override
                            public InputStream getInputStream() {
                                return new ByteArrayInputStream(file.toByteArray());
                            }
                        };
                    }
                });
            } catch (MalformedURLException impossible) {
                throw new IllegalStateException(impossible);
            }
        }
    }
}
