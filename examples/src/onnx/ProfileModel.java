import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Runs any ONNX model on ONNX Runtime's CUDA provider, with inputs of zeros. It is a source file,
 * as ONNX Runtime is too large for the build: see docs/model.md.
 */
public final class ProfileModel {
  private ProfileModel() {}

  public static void main(String[] arguments) throws OrtException {
    if (arguments.length == 0) {
      System.err.println("usage: ProfileModel.java MODEL.onnx [RUNS]");
      System.exit(2);
    }
    int runs = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1000;
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.addCUDA(0);
      try (OrtSession session = environment.createSession(arguments[0], options)) {
        Map<String, OnnxTensor> inputs = new HashMap<>();
        for (NodeInfo input : session.getInputInfo().values()) {
          inputs.put(input.getName(), zeros(environment, (TensorInfo) input.getInfo()));
        }
        for (int i = 0; i < runs; i++) {
          session.run(inputs).close();
        }
        inputs.values().forEach(OnnxTensor::close);
      }
    }
    System.out.println("Ran " + arguments[0] + " " + runs + " times.");
  }

  /** A dimension that the model leaves open is 1. */
  private static OnnxTensor zeros(OrtEnvironment environment, TensorInfo info) throws OrtException {
    long[] shape = LongStream.of(info.getShape()).map(size -> size < 0 ? 1 : size).toArray();
    OnnxJavaType type = info.type;
    long bytes = LongStream.of(shape).reduce(type.size, (product, size) -> product * size);
    return OnnxTensor.createTensor(
        environment, ByteBuffer.allocateDirect((int) bytes), shape, type);
  }
}
