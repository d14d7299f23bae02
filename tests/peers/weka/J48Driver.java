import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.Version;

/**
 * Runs many J48 fits in one JVM. Each line of input has four fields, parted by tabs: an ARFF file to train on, one to
 * predict (or nothing), J48's flags, and how many times to fit. Each gets one line of JSON.
 */
public class J48Driver {
    /** J48 shows its tree only to subclasses. */
    static class Model extends J48 {
        ClassifierTree root() {
            return m_root;
        }
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream answers = new PrintStream(System.out, true, "UTF-8");
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        answers.println(quoted(Version.VERSION));
        for (String line; (line = requests.readLine()) != null; ) {
            try {
                String[] fields = line.split("\t", -1);
                answers.println(answer(fields[0], fields[1], fields[2], Integer.parseInt(fields[3])));
            } catch (Exception | StackOverflowError error) {
                answers.println("{\"error\": " + quoted(error.toString()) + "}");
            }
        }
    }

    static String answer(String training, String queries, String flags, int repeats) throws Exception {
        Instances data = read(training);
        Model model = null;
        double[] seconds = new double[repeats];
        for (int i = 0; i < repeats; i++) {
            model = new Model();
            model.setOptions(Utils.splitOptions(flags));
            long start = System.nanoTime();
            model.buildClassifier(data);
            seconds[i] = (System.nanoTime() - start) / 1e9;
        }

        List<String> nodes = new ArrayList<>(), probabilities = new ArrayList<>();
        List<Integer> labels = new ArrayList<>();
        describe(model.root(), nodes);
        if (!queries.isEmpty()) {
            for (Instance row : read(queries)) {
                probabilities.add(Arrays.toString(model.distributionForInstance(row)));
                labels.add((int) model.classifyInstance(row));
            }
        }
        return String.format(
            "{\"printout\": %s, \"nodes\": %s, \"probabilities\": %s, \"labels\": %s, \"seconds\": %s}",
            quoted(model.toString()), nodes, probabilities, labels, Arrays.toString(seconds));
    }

    /** Adds [feature, threshold, counts] for each node, parents first. A leaf has no feature. */
    static void describe(ClassifierTree node, List<String> nodes) {
        Distribution weights = node.getLocalModel().distribution();
        String counts = Arrays.toString(IntStream.range(0, weights.numClasses()).mapToDouble(weights::perClass).toArray());
        if (node.isLeaf()) {
            nodes.add("[null, null, " + counts + "]");
            return;
        }
        C45Split test = (C45Split) node.getLocalModel();
        nodes.add("[" + test.attIndex() + ", " + test.splitPoint() + ", " + counts + "]");
        for (ClassifierTree child : node.getSons()) {
            describe(child, nodes);
        }
    }

    static Instances read(String path) throws Exception {
        try (BufferedReader file = Files.newBufferedReader(Path.of(path))) {
            Instances data = new Instances(file);
            data.setClassIndex(data.numAttributes() - 1);
            return data;
        }
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }
}
