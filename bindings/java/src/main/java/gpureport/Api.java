package gpureport;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.NativeLong;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.ptr.DoubleByReference;
import com.sun.jna.ptr.LongByReference;

/** The functions of gpureport.h and log_table.h. On Linux a size_t is as wide as a long. */
interface Api extends Library {
    interface Read extends Callback {
        NativeLong invoke(Pointer user, Pointer buffer, NativeLong size);
    }

    interface Write extends Callback {
        int invoke(Pointer user, Pointer bytes, NativeLong size);
    }

    interface Progress extends Callback {
        int invoke(Pointer user, Pointer unit, long done, long total);
    }

    @Structure.FieldOrder({"size", "node", "label", "time", "message", "messageSize", "outcome",
        "exitCode", "command", "attempt"})
    final class LogRecord extends Structure {
        public NativeLong size;
        public String node;
        public String label;
        public String time;
        public Pointer message;
        public NativeLong messageSize;
        public int outcome;
        public int exitCode;
        public String command;
        public long attempt;

        LogRecord() {
            setStringEncoding("UTF-8");
        }
    }

    String gpureport_version();
    String gpureport_collector_script();
    Pointer gpureport_new();
    void gpureport_free(Pointer report);
    String gpureport_error(Pointer report);
    int gpureport_load_plugin(Pointer report, String path);
    int gpureport_set(Pointer report, String key, String value);
    int gpureport_on_progress(Pointer report, Progress progress, Pointer user);
    int gpureport_read(Pointer report, String source);
    int gpureport_read_stream(Pointer report, String name, Read read, Pointer user);
    int gpureport_push(Pointer report, LogRecord row);
    int gpureport_build(Pointer report);
    int gpureport_verdict(Pointer report);
    int gpureport_complete(Pointer report);
    int gpureport_render(Pointer report, String format, Write write, Pointer user);
    int gpureport_fact_exists(Pointer report, String table, String column);
    String gpureport_fact_column(Pointer report, String table, NativeLong index);
    NativeLong gpureport_fact_count(Pointer report, String table);
    String gpureport_fact_text(Pointer report, String table, NativeLong row, String column);
    int gpureport_fact_number(Pointer report, String table, NativeLong row, String column,
        DoubleByReference value);
    int gpureport_ingest_begin(Pointer report, String database);
    int gpureport_ingest_commit(Pointer report, LongByReference session, LongByReference rows);
}
