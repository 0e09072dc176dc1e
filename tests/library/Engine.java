import gpureport.Report;
import gpureport.ReportException;
import gpureport.Row;
import gpureport.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** An engine in miniature, for test_java.py. It prints what it sees. */
final class Engine {
    private static final String GPU = "NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15, 9.0\n";
    private static final PrintStream OUT =
        new PrintStream(System.out, true, StandardCharsets.UTF_8);

    private Engine() {
    }

    public static void main(String[] arguments) {
        store(arguments[0]);
        fail();
        try (Report report = new Report()) {
            push(report);
            for (Map<String, Object> node : report.rows("nodes")) {
                OUT.println(node.get("node") + " " + node.get("status") + " " + node.get("gpus"));
            }
            OUT.println(report.rows("checks").get(0).get("message"));
            OUT.println("script " + Report.collectorScript().contains("nvidia-smi"));
            System.exit(report.verdict() == Status.FAIL ? 1 : 0);
        }
    }

    private static void push(Report report) {
        report.push(Row.output("node-a", GPU.repeat(8)).exited(1).attempt("probe", 1))
            .push(Row.output("node-a", GPU.repeat(8)).exited(0).attempt("probe", 2))
            .push(Row.output("node-a", "%inlet: [OK] 22 °C"))
            .push(Row.unreachable("nœud", "No route to host"));
    }

    private static void store(String database) {
        try (Report report = new Report().ingest(database)) {
            push(report);
            OUT.println("session " + report.commit());
        }
        byte[] more = GPU.getBytes(StandardCharsets.UTF_8);
        try (Report report = new Report().set("sections", "gpu-summary").read(database)) {
            report.read("b", new ByteArrayInputStream(more));
            OUT.println("stored " + report.render("text").contains("Summary: 9 NVIDIA"));
        }
    }

    private static void fail() {
        try (Report report = new Report()) {
            report.read("absent.log");
        } catch (ReportException failure) {
            OUT.println(failure.errno() + " " + failure.getMessage());
        }
        try (Report report = new Report()) {
            report.read("broken", new InputStream() {
                @Override
                public int read() throws IOException {
                    throw new IOException("the pipe broke");
                }
            });
        } catch (UncheckedIOException failure) {
            OUT.println(failure.getCause().getMessage());
        }
        try (Report report = new Report().push(Row.output("a", GPU))) {
            report.render("json", new OutputStream() {
                @Override
                public void write(int value) {
                    report.close();
                }
            });
        } catch (IllegalStateException failure) {
            OUT.println(failure.getMessage());
        }
    }
}
