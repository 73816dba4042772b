import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.beans.IntrospectionException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.File;
import java.io.IOException;
import java.util.Set;
import org.apache.beam.model.jobmanagement.v1.JobApi.PipelineOptionDescriptor;
import org.apache.beam.runners.dataflow.options.DataflowPipelineDebugOptions;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * Writes the options that a Java Beam program was given, as JSON, to the file named by
 * PROBE_OUTPUT. It has one custom option, --text, and the options of every runner on the class
 * path.
 *
 * <p>If PROBE_MODE is "flags", it writes the name of every declared flag instead. If it is
 * "descriptors", it writes the Flink options as a job server describes them to other SDKs.
 */
public final class Probe {
  private static final ObjectMapper MAPPER = new ObjectMapper().findAndRegisterModules();

  public interface Options extends PipelineOptions {
    String getText();

    void setText(String value);
  }

  public static void main(String[] args) throws IOException, IntrospectionException {
    Object report =
        switch (System.getenv().getOrDefault("PROBE_MODE", "")) {
          case "flags" -> listFlags();
          case "descriptors" -> describeFlinkOptions();
          default -> parseArguments(args);
        };
    MAPPER.writeValue(new File(System.getenv("PROBE_OUTPUT")), report);
  }

  private static ObjectNode parseArguments(String[] args) {
    Options options = PipelineOptionsFactory.fromArgs(args).as(Options.class);
    ObjectNode report = (ObjectNode) MAPPER.valueToTree(options).get("options");
    // Beam omits this option from its JSON.
    report.putPOJO(
        "transformNameMapping",
        options.as(DataflowPipelineDebugOptions.class).getTransformNameMapping());
    return report;
  }

  /** Returns each flag's name and the interface that declares it. */
  private static ObjectNode listFlags() throws IntrospectionException {
    ObjectNode flags = MAPPER.createObjectNode();
    for (Class<?> registered : PipelineOptionsFactory.getRegisteredOptions()) {
      addFlags(registered, flags);
    }
    return flags;
  }

  private static void addFlags(Class<?> declaring, ObjectNode flags) throws IntrospectionException {
    for (PropertyDescriptor property : Introspector.getBeanInfo(declaring).getPropertyDescriptors()) {
      if (property.getWriteMethod() != null) {
        flags.put(property.getName(), declaring.getSimpleName());
      }
    }
    for (Class<?> parent : declaring.getInterfaces()) {
      addFlags(parent, flags);
    }
  }

  private static ArrayNode describeFlinkOptions() {
    ArrayNode descriptors = MAPPER.createArrayNode();
    for (PipelineOptionDescriptor option :
        PipelineOptionsFactory.describe(Set.of(FlinkPipelineOptions.class))) {
      descriptors
          .addObject()
          .put("name", option.getName())
          .put("type", option.getType().name())
          .put("default_value", option.getDefaultValue());
    }
    return descriptors;
  }
}
