package faulty;

/** Marks an engine that breaks `rule`, and perhaps others with it. The tests read it as text. */
@interface Fault {
    String rule();

    /** No stored case shows it, only a variation or a size. */
    boolean hidden() default false;
}
