package gpureport;

import java.util.Objects;

/** One row of a log, for {@link Report#push}. Each setter returns the row. */
public final class Row {
    private static final int EXITED = 1;
    private static final int UNREACHABLE = 2;
    private static final int TIMED_OUT = 3;

    final String node;
    final String message;
    String label = "stdout";
    String time;
    String command;
    long attempt;
    int outcome;
    int exitCode;

    private Row(String node, String message, int outcome) {
        this.node = Objects.requireNonNull(node);
        this.message = Objects.requireNonNullElse(message, "");
        this.outcome = outcome;
    }

    /** One or more lines that the node printed. */
    public static Row output(String node, String text) {
        return new Row(node, text, 0);
    }

    public static Row unreachable(String node, String cause) {
        return new Row(node, cause, UNREACHABLE);
    }

    public static Row timedOut(String node, String cause) {
        return new Row(node, cause, TIMED_OUT);
    }

    /** The command ended with this row. */
    public Row exited(int code) {
        outcome = EXITED;
        exitCode = code;
        return this;
    }

    /** Such as "stderr" or a task's id; gpureport.h lists them. */
    public Row label(String name) {
        label = name;
        return this;
    }

    /** As logged, such as "2026-01-30 10:00:00". */
    public Row time(String logged) {
        time = logged;
        return this;
    }

    /** Of a command that is pushed in several attempts, only the last counts. */
    public Row attempt(String name, int number) {
        command = name;
        attempt = number;
        return this;
    }
}
