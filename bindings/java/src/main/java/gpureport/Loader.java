package gpureport;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.File;
import java.util.Map;

/** Finds libgpureport, once. */
final class Loader {
    private static final String SONAME = "libgpureport.so.1";
    private static final int OLDEST_MINOR = 1;

    private static Api loaded;

    private Loader() {
    }

    static synchronized Api api() {
        if (loaded == null) {
            loaded = load(locate());
        }
        return loaded;
    }

    /** $GPUREPORT_LIBRARY, else the one installed with the command, else the system's. */
    private static String locate() {
        String named = System.getenv().getOrDefault("GPUREPORT_LIBRARY", "");
        if (!named.isEmpty()) {
            return new File(named).getAbsolutePath();
        }
        for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
            for (String libraries : new String[] {"../lib/", "../lib64/"}) {
                File library = new File(folder, libraries + SONAME);
                if (new File(folder, "gpureport").canExecute() && library.exists()) {
                    return library.getAbsolutePath();
                }
            }
        }
        return SONAME;
    }

    private static Api load(String path) {
        Api api;
        String version;
        try {
            api = Native.load(path, Api.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));
            version = api.gpureport_version();
        } catch (UnsatisfiedLinkError cause) {
            UnsatisfiedLinkError missing = new UnsatisfiedLinkError("cannot load libgpureport ("
                + path + "); install gpureport, or set GPUREPORT_LIBRARY to the library's path");
            missing.initCause(cause);
            throw missing;
        }
        if (Integer.parseInt(version.split("\\.")[1]) < OLDEST_MINOR) {
            throw new UnsatisfiedLinkError(path + " is libgpureport " + version
                + ", which is too old; upgrade to 1." + OLDEST_MINOR + " or later");
        }
        return api;
    }
}
