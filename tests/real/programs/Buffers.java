import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/** Compiled as it starts. Then its threads use native memory that only Java objects point to. */
public class Buffers {
    static long digest(int seed) {
        Random random = new Random(seed);
        ByteBuffer text = ByteBuffer.allocateDirect(20_000);
        ByteBuffer packed = ByteBuffer.allocateDirect(20_000);
        while (text.remaining() > 8) {
            text.put(Integer.toString(random.nextInt(1000)).getBytes());
        }
        Deflater deflater = new Deflater(1);
        deflater.setInput(text.flip());
        deflater.finish();
        if (seed % 100 == 0) {
            System.gc();
        }
        deflater.deflate(packed);
        deflater.end();
        CRC32 sum = new CRC32();
        sum.update(packed.flip());
        return sum.getValue();
    }

    public static void main(String[] arguments) {
        System.out.println(IntStream.range(0, 400).parallel().mapToLong(Buffers::digest).sum());
    }
}
