package example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/**
 * Counts the numbers 0, 1, 2, ... in keyed state, and appends one line for each to a file:
 * {@code NUMBER COUNT RELEASE EPOCH_MILLIS}.
 *
 * <p>The key is {@code NUMBER % 4}. With a maximum parallelism of 1, 2 or 4, each key's numbers
 * arrive in order, so {@code COUNT} equals {@code NUMBER / 4 + 1}. A lost record, a duplicate or a
 * state reset is therefore visible in the file.
 */
public final class Counter {
  private static final int KEY_COUNT = 4;

  /** Defects that a release can have. */
  public enum Defect {
    NONE,
    /** The stateful step has another name, so a savepoint does not map to it. */
    RENAMED_STEP,
    /** The state has another coder, so restored values cannot be read. */
    CHANGED_CODER,
    /** The stateful step throws for every element. */
    THROWS
  }

  /** The pipeline's own options. */
  public interface Options extends PipelineOptions {
    @Description("The file on the TaskManager to append to")
    @Validation.Required
    String getOutput();

    void setOutput(String value);

    @Description("A label for each output line")
    @Default.String("v1")
    String getRelease();

    void setRelease(String value);

    @Description("Numbers per second")
    @Default.Long(10)
    long getRate();

    void setRate(long value);

    @Description("If set, a batch job counts this many numbers")
    Long getLimit();

    void setLimit(Long value);

    @Description("The defect of this release")
    @Default.Enum("NONE")
    Defect getDefect();

    void setDefect(Defect value);

    @Description("Whether main calls waitUntilFinish()")
    @Default.Boolean(false)
    boolean getWait();

    void setWait(boolean value);
  }

  private static void appendLine(PipelineOptions pipelineOptions, long number, long count) throws IOException {
    Options options = pipelineOptions.as(Options.class);
    if (options.getDefect() == Defect.THROWS) {
      throw new IllegalStateException("release " + options.getRelease() + " cannot process records");
    }
    String line = number + " " + count + " " + options.getRelease() + " " + System.currentTimeMillis() + "\n";
    Files.writeString(Path.of(options.getOutput()), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    Metrics.counter(Counter.class, "records").inc();
  }

  static final class CountFn extends DoFn<KV<Long, Long>, Void> {
    @StateId("count")
    private final StateSpec<ValueState<Long>> countSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(
        @Element KV<Long, Long> element, @StateId("count") ValueState<Long> state, PipelineOptions options)
        throws IOException {
      long count = Objects.requireNonNullElse(state.read(), 0L) + 1;
      state.write(count);
      appendLine(options, element.getValue(), count);
    }
  }

  /** Holds a second CountFn: a step's ID includes the simple name of its DoFn class. */
  static final class ChangedCoder {
    static final class CountFn extends DoFn<KV<Long, Long>, Void> {
      @StateId("count")
      private final StateSpec<ValueState<String>> countSpec = StateSpecs.value(StringUtf8Coder.of());

      @ProcessElement
      public void process(
          @Element KV<Long, Long> element, @StateId("count") ValueState<String> state, PipelineOptions options)
          throws IOException {
        long count = Long.parseLong(Objects.requireNonNullElse(state.read(), "0")) + 1;
        state.write(Long.toString(count));
        appendLine(options, element.getValue(), count);
      }
    }
  }

  public static void main(String[] args) {
    Options options = PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class);
    GenerateSequence numbers =
        options.getLimit() == null
            ? GenerateSequence.from(0).withRate(options.getRate(), Duration.standardSeconds(1))
            : GenerateSequence.from(0).to(options.getLimit());
    DoFn<KV<Long, Long>, Void> countFn =
        options.getDefect() == Defect.CHANGED_CODER ? new ChangedCoder.CountFn() : new CountFn();

    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply("Numbers", numbers)
        .apply("Key", WithKeys.of((Long number) -> number % KEY_COUNT).withKeyType(TypeDescriptors.longs()))
        .apply(options.getDefect() == Defect.RENAMED_STEP ? "Tally" : "Count", ParDo.of(countFn));

    PipelineResult result = pipeline.run();
    if (options.getWait()) {
      result.waitUntilFinish();
    }
  }
}
