package gpureport;

/** A call failed, for the reason in the library's message. */
public final class ReportException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int errno;

    ReportException(int errno, String message) {
        super(message);
        this.errno = errno;
    }

    /** Positive, as gpureport(3) lists them. */
    public int errno() {
        return errno;
    }
}
