package gpureport;

import com.sun.jna.Memory;
import com.sun.jna.NativeLong;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.DoubleByReference;
import com.sun.jna.ptr.LongByReference;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * A report on a GPU cluster's logs. Configure it, then feed it; the first question that it is asked
 * ends the input. One thread uses it at a time. A failing call throws {@link ReportException}, or
 * what a callback threw, with an IOException wrapped as unchecked.
 */
public final class Report implements AutoCloseable {
    /** Told of long reads. It cancels one by throwing. */
    @FunctionalInterface
    public interface Progress {
        void at(String unit, long done, long total);
    }

    private interface Work {
        int run() throws IOException;
    }

    private static final int ECANCELED = 125;

    private final Api api = Loader.api();
    private Pointer handle = api.gpureport_new();
    private Api.Progress progress; // the library keeps its address
    private Throwable thrown;
    private int calls;
    private boolean built;

    public Report() {
        if (handle == null) {
            throw new OutOfMemoryError("gpureport_new() failed");
        }
        set("node-prefix", "no");
    }

    /** A POSIX shell script to run on each node, whose output a report reads. */
    public static String collectorScript() {
        return Loader.api().gpureport_collector_script();
    }

    /** Frees the report. An ingest that was not committed stores nothing. */
    @Override
    public void close() {
        if (calls > 0) {
            throw new IllegalStateException("a callback cannot close its report");
        }
        api.gpureport_free(handle);
        handle = null;
    }

    public Report loadPlugin(Path path) {
        call(report -> api.gpureport_load_plugin(report, path.toString()));
        return this;
    }

    /** One of the options in gpureport(3). */
    public Report set(String key, String value) {
        call(report -> api.gpureport_set(report, text(key), text(value)));
        return this;
    }

    public Report onProgress(Progress listener) {
        Api.Progress callback = (user, unit, done, total) -> guard(() -> {
            listener.at(unit.getString(0), done, total);
            return 0;
        });
        call(report -> api.gpureport_on_progress(report, callback, null));
        progress = callback;
        return this;
    }

    /** A file, folder, SQLite file or postgresql:// URI. */
    public Report read(String source) {
        call(report -> api.gpureport_read(report, text(source)));
        return this;
    }

    public Report read(String name, InputStream stream) {
        Api.Read fill = (user, buffer, size) -> new NativeLong(guard(() -> {
            byte[] bytes = stream.readNBytes((int) Math.min(size.longValue(), 1 << 16));
            buffer.write(0, bytes, 0, bytes.length);
            return bytes.length;
        }));
        call(report -> api.gpureport_read_stream(report, text(name), fill, null));
        return this;
    }

    public Report push(Row row) {
        byte[] bytes = row.message.getBytes(StandardCharsets.UTF_8);
        try (Memory message = new Memory(bytes.length + 1L)) {
            message.write(0, bytes, 0, bytes.length);
            message.setByte(bytes.length, (byte) 0);
            Api.LogRecord pushed = new Api.LogRecord();
            pushed.size = new NativeLong(pushed.size());
            pushed.node = text(row.node);
            pushed.label = text(row.label);
            pushed.time = text(row.time);
            pushed.message = message;
            pushed.messageSize = new NativeLong(bytes.length);
            pushed.outcome = row.outcome;
            pushed.exitCode = row.exitCode;
            pushed.command = text(row.command);
            pushed.attempt = row.attempt;
            call(report -> api.gpureport_push(report, pushed));
        }
        return this;
    }

    public Status verdict() {
        build();
        return Status.values()[(int) call(api::gpureport_verdict) - 1];
    }

    /** False if something unread could hide a fault. A gate should then fail. */
    public boolean complete() {
        build();
        return call(api::gpureport_complete) == 1;
    }

    public String render(String format) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        render(format, bytes);
        return bytes.toString(StandardCharsets.UTF_8);
    }

    public void render(String format, OutputStream out) {
        Api.Write write = (user, bytes, size) -> guard(() -> {
            out.write(bytes.getByteArray(0, Math.toIntExact(size.longValue())));
            return 0;
        });
        build();
        call(report -> api.gpureport_render(report, text(format), write, null));
    }

    /** A fact table such as "gpus", or a section's. A cell is a String, a Double or null. */
    public List<Map<String, Object>> rows(String table) {
        if (call(report -> api.gpureport_fact_exists(report, text(table), null)) == 0) {
            build();
        }
        long count = call(report -> api.gpureport_fact_count(report, table).longValue());
        List<String> columns = new ArrayList<>();
        String column = api.gpureport_fact_column(handle, table, new NativeLong(0));
        while (column != null) {
            columns.add(column);
            column = api.gpureport_fact_column(handle, table, new NativeLong(columns.size()));
        }
        List<Map<String, Object>> rows = new ArrayList<>();
        DoubleByReference number = new DoubleByReference();
        while (rows.size() < count) {
            NativeLong at = new NativeLong(rows.size());
            Map<String, Object> row = new LinkedHashMap<>();
            for (String key : columns) {
                boolean isNumber = api.gpureport_fact_number(handle, table, at, key, null) == 0
                    && api.gpureport_fact_number(handle, table, at, key, number) == 0;
                row.put(key, isNumber
                    ? (Object) number.getValue() : api.gpureport_fact_text(handle, table, at, key));
            }
            rows.add(row);
        }
        return rows;
    }

    /** Makes what is fed from now on a session of the database, once it is committed. */
    public Report ingest(String database) {
        call(report -> api.gpureport_ingest_begin(report, text(database)));
        return this;
    }

    /** Returns the session's id. */
    public long commit() {
        LongByReference session = new LongByReference();
        call(report -> api.gpureport_ingest_commit(report, session, null));
        return session.getValue();
    }

    private static String text(String given) {
        if (given != null && given.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("a name or an option holds a NUL");
        }
        return given;
    }

    private void build() {
        if (!built) {
            call(api::gpureport_build);
            built = true;
        }
    }

    /** JNA would log an exception and go on, so it is kept and the call cancelled. */
    private int guard(Work work) {
        try {
            return work.run();
        } catch (Throwable failure) {
            thrown = failure;
            return -ECANCELED;
        }
    }

    private long call(ToLongFunction<Pointer> function) {
        if (handle == null) {
            throw new IllegalStateException("the report is closed");
        }
        long result;
        calls++;
        try {
            result = function.applyAsLong(handle);
        } finally {
            calls--;
        }
        Throwable failure = thrown;
        thrown = null;
        if (failure instanceof IOException) {
            throw new UncheckedIOException((IOException) failure);
        } else if (failure instanceof Error) {
            throw (Error) failure;
        } else if (failure instanceof RuntimeException) {
            throw (RuntimeException) failure;
        } else if (failure != null) {
            throw new UndeclaredThrowableException(failure);
        } else if (result < 0) {
            throw new ReportException((int) -result, api.gpureport_error(handle));
        }
        return result;
    }
}
