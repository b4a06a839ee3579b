// habits NAME SCALE: programs that lean on one feature. Each prints a checksum of its results.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Habits;

sealed record Cell(long Value, Cell Next);

sealed class Resource(long value)
{
    public static long Finalized;
    public readonly long Value = value;

    ~Resource() => Interlocked.Increment(ref Finalized);
}

static class Program
{
    static double scale;

    static int Scaled(int count) => Math.Max(1, (int)(count * scale));

    static Cell Countdown(int length)
    {
        Cell list = null;
        for (int value = 1; value <= length; value++)
            list = new Cell(value, list);
        return list;
    }

    // Keeps replacing the items of a table at random.
    static long Replace<T>(int items, int steps, Func<Random, T> make, Func<T, long> read)
    {
        var random = new Random(1);
        var table = new T[items];
        long sum = 0;
        for (int step = 0; step < steps; step++)
            sum += read(table[random.Next(items)] = make(random));
        return sum;
    }

    static long Buffers() =>
        Replace(Scaled(100), Scaled(8_000), random => new byte[random.Next(100_000, 2_000_000)], buffer =>
        {
            buffer.AsSpan().Fill(1);
            return buffer.Length;
        });

    static long Finalizers() =>
        Replace(Scaled(20_000), Scaled(4_000_000), random => new Resource(random.Next(9)), each => each.Value);

    static long Weak() =>
        Replace(Scaled(100_000), Scaled(3_000_000), _ => new WeakReference<Cell>(Countdown(3)), _ => 1);

    static long Attachments()
    {
        var attached = new ConditionalWeakTable<Cell, Cell>();
        return Replace(Scaled(50_000), Scaled(1_000_000), _ => Countdown(2), key =>
            attached.GetValue(key, _ => Countdown(3)).Value);
    }

    static long Pinned()
    {
        var handles = new Queue<GCHandle>();
        for (int step = Scaled(4_000_000); step > 0; step--)
        {
            handles.Enqueue(GCHandle.Alloc(new byte[256], GCHandleType.Pinned));
            if (handles.Count > 5_000)
                handles.Dequeue().Free();
        }
        return handles.Count;
    }

    static long Explicit()
    {
        var live = Enumerable.Range(0, Scaled(20_000)).Select(_ => Countdown(20)).ToArray();
        for (int frame = 0; frame < 100; frame++)
        {
            live[frame % live.Length] = Countdown(1000);
            GC.Collect();
        }
        return live.Sum(list => list.Value);
    }

    static long Cache() =>
        Replace(Scaled(400_000), Scaled(1_500_000), _ => Countdown(25), list => list.Value);

    static long Crowd()
    {
        long sum = 0;
        var threads = Enumerable.Range(0, 64).Select(_ => new Thread(() =>
            Interlocked.Add(ref sum, Replace(100, Scaled(30_000), _ => Countdown(50), list => list.Value)))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        return sum;
    }

    static void Main(string[] arguments)
    {
        scale = double.Parse(arguments[1], CultureInfo.InvariantCulture);
        Console.WriteLine(arguments[0] switch
        {
            "buffers" => Buffers(),
            "finalizers" => Finalizers(),
            "weak" => Weak(),
            "attachments" => Attachments(),
            "pinned" => Pinned(),
            "explicit" => Explicit(),
            "cache" => Cache(),
            "crowd" => Crowd(),
            _ => throw new ArgumentException($"no workload is named {arguments[0]}"),
        });
    }
}
