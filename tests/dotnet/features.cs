// features [NAME...]: what a program can see of its collector. Every test holds for the built-in
// one too. Garbage is made on a thread that has ended, so no stale stack slot can keep it.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

sealed class Node(int value)
{
    public readonly int Value = value;
    public Node Next;
    public object Payload;
}

sealed class Finalizable(Action<Finalizable> action)
{
    public Node Held = new(7);
    ~Finalizable() => action(this);
}

sealed class Critical(Action action) : CriticalFinalizerObject
{
    ~Critical() => action();
}

// Its references are neither first nor adjacent, so an array of it needs a repeating map.
struct Entry
{
    public long Before;
    public (long, Node) First;
    public (long, long, Node) Second;
}

[InlineArray(1000)]
struct Row
{
    Node first;
}

sealed class Wide
{
    public Row Row;
}

sealed unsafe class Wrappers : ComWrappers
{
    protected override ComInterfaceEntry* ComputeVtables(
        object target, CreateComInterfaceFlags flags, out int count)
    {
        count = 0;
        return null;
    }

    protected override object CreateObject(nint native, CreateObjectFlags flags) => null;
    protected override void ReleaseObjects(IEnumerable objects) { }
}

// It has no references, so only its type keeps its assembly loaded.
public sealed class Plugin
{
    static readonly Node State = new(41);
    public override string ToString() => $"plugin {State.Value}";
}

static class Support
{
    public const int MiB = 1 << 20;
    static object sink;

    public static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string text = "")
    {
        if (!holds)
            throw new InvalidOperationException($"failed: {text}");
    }

    public static bool Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
            return false;
        }
        catch (T)
        {
            return true;
        }
    }

    public static T Elsewhere<T>(Func<T> make)
    {
        T result = default;
        var thread = new Thread(() => result = make());
        thread.Start();
        thread.Join();
        return result;
    }

    public static void Elsewhere(Action action) => Elsewhere(() => { action(); return 0; });

    public static void Litter(long bytes)
    {
        for (int i = 0; bytes > 0; i++)
        {
            var filler = new byte[i % 64 == 0 ? i % 9000 : i % 90];
            Array.Fill(filler, (byte)0xee);
            sink = filler;
            bytes -= filler.Length + 24;
        }
    }

    // The litter overwrites what was wrongly reclaimed.
    public static void Collect(int generation = 2)
    {
        GC.Collect(generation);
        GC.WaitForPendingFinalizers();
        Litter(2 * MiB);
    }
}

static class Tests
{
    const int MiB = Support.MiB;
    static readonly int[] Generations = [0, 2];
    [ThreadStatic] static Node perThread;
    static Finalizable risen;

    static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string text = "") =>
        Support.Check(holds, text);

    static GCHandle Handle(Func<object> make, GCHandleType type) =>
        Support.Elsewhere(() => GCHandle.Alloc(make(), type));

    static WeakReference Watch(Func<object> make) =>
        Support.Elsewhere(() => new WeakReference(make()));

    public static void StrongAndWeakHandles()
    {
        var strong = Handle(() => new Node(1), GCHandleType.Normal);
        var weak = Handle(() => strong.Target, GCHandleType.Weak);
        var tracking = Handle(() => strong.Target, GCHandleType.WeakTrackResurrection);
        foreach (int generation in Generations)
        {
            Support.Collect(generation);
            Check(Support.Elsewhere(() => ((Node)weak.Target).Value) == 1);
        }
        Support.Elsewhere(() => { strong.Target = new Node(2); });
        Support.Collect(0);
        Support.Collect();
        Check(((Node)strong.Target).Value == 2 && weak.Target == null && tracking.Target == null);
    }

    public static void ManyHandles()
    {
        var kept = new List<Node>();
        var all = Support.Elsewhere(() => Enumerable.Range(0, 50_000).Select(i =>
        {
            var node = new Node(i);
            if (i % 3 == 0)
                kept.Add(node);
            return new WeakReference<Node>(node);
        }).ToArray());
        Support.Collect();
        for (int i = 0; i < all.Length; i++)
            Check(all[i].TryGetTarget(out var node) ? node == kept[i / 3] : i % 3 != 0);
    }

    public static unsafe void Pinning()
    {
        var handle = Handle(() => new byte[] { 1, 2, 3 }, GCHandleType.Pinned);
        byte* address = (byte*)handle.AddrOfPinnedObject();
        fixed (int* first = GC.AllocateArray<int>(100, pinned: true), second = new[] { 5, 6 })
        {
            first[99] = 4;
            Support.Collect();
            Check(address[2] == 3 && first[99] == 4 && second[1] == 6);
        }
        handle.Free();
    }

    public static void DependentHandles()
    {
        // Each value is the key of the entry before it, so the chain takes a round per link.
        var table = new ConditionalWeakTable<Node, Node>();
        var root = new StrongBox<Node>();
        var last = Watch(() =>
        {
            var nodes = Enumerable.Range(0, 50).Select(i => new Node(i)).ToArray();
            for (int i = 1; i < nodes.Length; i++)
                table.Add(nodes[i], nodes[i - 1]);
            nodes[0].Next = root.Value = nodes[^1];
            return nodes[0];
        });
        foreach (int generation in Generations)
        {
            Support.Collect(generation);
            Check(last.IsAlive);
        }
        root.Value = null;
        Support.Collect();
        Check(!last.IsAlive && !table.Any());
    }

    public static void YoungDependentOfOldTarget()
    {
        var target = new Node(1);
        var handle = new StrongBox<DependentHandle>(new(target, null));
        Support.Collect();
        Support.Elsewhere(() => { handle.Value.Dependent = new Node(2); });
        Support.Collect(0);
        Check(((Node)handle.Value.Dependent).Value == 2);
        GC.KeepAlive(target);
    }

    public static void CountedHandles()
    {
        var wrappers = new Wrappers();
        nint native = 0;
        var weak = Watch(() =>
        {
            var node = new Node(1);
            native = wrappers.GetOrCreateComInterfaceForObject(node, CreateComInterfaceFlags.None);
            return node;
        });
        Support.Collect(0);
        Support.Collect();
        Check(weak.IsAlive);
        Marshal.Release(native);
        Support.Collect();
        Check(!weak.IsAlive);
    }

    public static void Finalizers()
    {
        int sum = 0;
        var living = new Finalizable(_ => sum = -1);
        Support.Elsewhere(() =>
        {
            for (int i = 0; i < 20_000; i++)
                _ = new Finalizable(self => sum += self.Held.Value);
        });
        Support.Collect();
        Check(sum == 7 * 20_000);
        GC.KeepAlive(living);
        GC.SuppressFinalize(living);
    }

    public static void SuppressionAndRegistration()
    {
        int[] runs = new int[3];
        Support.Elsewhere(() =>
        {
            var all = Enumerable.Range(0, 3).Select(i => new Finalizable(_ => runs[i]++)).ToArray();
            GC.SuppressFinalize(all[0]);
            GC.SuppressFinalize(all[1]);
            GC.ReRegisterForFinalize(all[1]);
            GC.ReRegisterForFinalize(all[2]);
        });
        Support.Collect();
        Check(runs is [0, 1, 2]);
    }

    public static void Resurrection()
    {
        int runs = 0;
        var (weak, tracking) = Support.Elsewhere(() =>
        {
            var mortal = new Finalizable(self => risen = ++runs == 1 ? self : null);
            return (new WeakReference(mortal), new WeakReference(mortal, true));
        });
        Support.Collect();
        Support.Collect();
        Check(runs == 1 && !weak.IsAlive && tracking.IsAlive);
        Support.Elsewhere(() =>
        {
            Check(risen.Held.Value == 7);
            GC.ReRegisterForFinalize(risen);
            risen = null;
        });
        Support.Collect();
        Support.Collect();
        Check(runs == 2 && !tracking.IsAlive);
    }

    public static void CriticalFinalizersRunLast()
    {
        var order = new ConcurrentQueue<bool>();
        Support.Elsewhere(() => GC.KeepAlive(Enumerable.Range(0, 100).Select(object (i) => i % 2 == 0
            ? new Critical(() => order.Enqueue(true))
            : new Finalizable(_ => order.Enqueue(false))).ToArray()));
        Support.Collect();
        Check(order.Count == 100 && order.SequenceEqual(order.Order()));
    }

    // A lock and a hash code do not both fit in the header, so the object gets a sync block.
    public static void SyncBlocks()
    {
        static (Node Node, int Hash) Inflated(int value)
        {
            var node = new Node(value);
            lock (node)
                return (node, node.GetHashCode());
        }
        var kept = new List<(Node Node, int Hash)>();
        foreach (int generation in (int[])[0, 0, 2, 0])
        {
            var weak = Watch(() => Inflated(0).Node);
            kept.AddRange(Enumerable.Range(0, 3000).Select(Inflated).Where((_, i) => i % 10 == 0));
            Support.Collect(generation);
            Check(generation == 0 || !weak.IsAlive);
        }
        foreach (var (node, hash) in kept)
            lock (node)
                Check(node.GetHashCode() == hash);
    }

    public static void FrozenObjects()
    {
        var weak = Watch(() => "a literal");
        var table = new ConditionalWeakTable<Type, Node>();
        Support.Elsewhere(() => table.Add(typeof(Node), new Node(3)));
        Support.Collect();
        Check(GC.GetGeneration("a literal") == int.MaxValue && weak.IsAlive);
        Check(table.TryGetValue(typeof(Node), out var node) && node.Value == 3);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref long PointInto(int length, int index)
    {
        Support.Litter(length % 7 * 100);
        long[] array = [.. Enumerable.Range(1, length).Select(i => (long)i)];
        return ref Unsafe.Add(ref array[0], index);
    }

    public static void InteriorPointers()
    {
        foreach (int length in (int[])[1, 2, 3, 30, 250, 1000, 4093, 32765, 100_000])
        {
            ref long middle = ref PointInto(length, length / 2);
            ref long end = ref PointInto(length, length);
            foreach (int generation in Generations)
            {
                Support.Collect(generation);
                Check(middle == length / 2 + 1 && Unsafe.Add(ref end, -1) == length);
            }
        }
    }

    public static void ThreadStatics()
    {
        Support.Elsewhere(() =>
        {
            perThread = new Node(5);
            Support.Elsewhere(() => Support.Collect());
            Check(perThread.Value == 5);
        });
    }

    public static void OldObjectsKeepYoungOnes()
    {
        foreach (int length in (int[])[3, 40, 700, 30_000])
        {
            var (plain, copied) = (new Node[length], new Node[length]);
            var (entries, grid, wide) = (new Entry[length], new Node[2, length], new Wide());
            Support.Collect();
            Support.Elsewhere(() =>
            {
                Enumerable.Range(0, length).Select(i => new Node(i)).ToArray().CopyTo(copied, 0);
                for (int i = 0; i < length; i++)
                {
                    (plain[i], grid[1, i], wide.Row[i % 1000]) = (new(i), new(i), new(i % 1000));
                    entries[i] = new Entry { Before = i, First = (i, new(i)), Second = (i, i, new(i)) };
                }
            });
            foreach (int generation in Generations)
            {
                Support.Collect(generation);
                for (int i = 0; i < length; i++)
                    Check(plain[i].Value == i && copied[i].Value == i && grid[1, i].Value == i &&
                          entries[i].First.Item2.Value == i && entries[i].Second.Item3.Value == i &&
                          wide.Row[i % 1000].Value == i % 1000);
            }
        }
    }

    public static void LongList()
    {
        Node head = null;
        for (int i = 0; i < 500_000; i++)
            head = new Node(i) { Next = head };
        Support.Collect();
        for (int i = 500_000 - 1; i >= 0; i--, head = head.Next)
            Check(head.Value == i);
    }

    public static void NewObjectsAreZero()
    {
        for (int round = 0; round < 3; round++)
        {
            for (int length = 1; length < 3 * MiB; length += length / 8 + 1)
            {
                var bytes = new byte[length];
                Check(!bytes.AsSpan().ContainsAnyExcept((byte)0));
                Check(new object[length / 8].All(item => item is null));
                Array.Fill(bytes, (byte)0xff);
                Array.Fill(GC.AllocateUninitializedArray<byte>(length), (byte)0xff);
            }
            GC.Collect();
        }
    }

    public static void ThreadsShareAGraph()
    {
        var table = new Node[5000];
        var threads = Enumerable.Range(0, 6).Select(seed => new Thread(() =>
        {
            var random = new Random(seed);
            for (int i = 0; i < 60_000; i++)
            {
                int size = random.Next(random.Next(20) == 0 ? 3000 : 30);
                var node = new Node(size) { Payload = new string((char)size, size) };
                var other = Interlocked.Exchange(ref table[random.Next(table.Length)], node);
                if (other?.Next is { } next)
                    Check((string)next.Payload == new string((char)next.Value, next.Value));
                if (table[random.Next(table.Length)] is { } holder)
                    holder.Next = new Node(size) { Payload = node.Payload };
                if (i % 10_000 == 0)
                    GC.Collect(random.Next(3));
            }
        })).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    public static void CollectibleAssemblies()
    {
        var holder = new StrongBox<object>();
        var context = Support.Elsewhere(() =>
        {
            var loader = new AssemblyLoadContext("plugin", isCollectible: true);
            var copy = loader.LoadFromStream(File.OpenRead(typeof(Plugin).Assembly.Location));
            holder.Value = copy.CreateInstance(nameof(Plugin));
            loader.Unload();
            return new WeakReference(loader, trackResurrection: true);
        });
        for (int round = 0; round < 5; round++)
            Support.Collect();
        Check(context.IsAlive && Support.Elsewhere(() => holder.Value.ToString()) == "plugin 41");
        holder.Value = null;
        for (int round = 0; round < 20 && context.IsAlive; round++)
            Support.Collect();
        Check(!context.IsAlive);
    }

    public static void CountsAndGenerations()
    {
        var node = new Node(1);
        var (young, old) = (GC.CollectionCount(0), GC.CollectionCount(2));
        GC.Collect();
        GC.Collect();
        Check(GC.CollectionCount(0) >= young + 2 && GC.CollectionCount(2) >= old + 2);
        Check(GC.MaxGeneration == 2 && GC.GetGeneration(node) == 2);
        Check(Enumerable.Range(0, 3).Any(i => GC.GetGeneration(new Node(i)) == 0));
        var info = GC.GetGCMemoryInfo(GCKind.FullBlocking);
        Check(info.Index > old && info.Generation == 2 && info.PauseDurations[0] > TimeSpan.Zero);
        Check(info.HeapSizeBytes > 0 && info.TotalCommittedBytes >= info.HeapSizeBytes);
        Check(info.MemoryLoadBytes > 0 && info.TotalAvailableMemoryBytes > info.HeapSizeBytes);
        Check(GC.GetTotalPauseDuration() > TimeSpan.Zero);
        Check(GC.GetConfigurationVariables().ContainsKey("GCHeapHardLimit"));
    }

    public static void AllocatedBytes()
    {
        var nodes = new Node[100_000];
        long live = GC.GetTotalMemory(true), total = GC.GetTotalAllocatedBytes(true);
        long own = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < nodes.Length; i++)
            nodes[i] = new Node(i);
        Check(GC.GetAllocatedBytesForCurrentThread() - own == 4_000_000);
        Check(GC.GetTotalAllocatedBytes(true) - total is >= 4_000_000 and < 4_200_000);
        Check(GC.GetTotalMemory(true) - live is > 3_500_000 and < 5_000_000);
        GC.KeepAlive(nodes);
    }

    public static void MemoryPressure()
    {
        int before = GC.CollectionCount(2);
        for (int i = 0; i < 1000 && GC.CollectionCount(2) == before; i++)
        {
            GC.AddMemoryPressure(100 * MiB);
            GC.RemoveMemoryPressure(100 * MiB);
            Thread.Sleep(5);
        }
        Check(GC.CollectionCount(2) > before);
    }

    public static void RegionWithoutCollections()
    {
        Check(GC.TryStartNoGCRegion(60 * MiB));
        int before = GC.CollectionCount(0);
        Support.Litter(40 * MiB);
        Check(GCSettings.LatencyMode == GCLatencyMode.NoGCRegion && GC.CollectionCount(0) == before);
        GC.EndNoGCRegion();
        Check(Support.Throws<InvalidOperationException>(GC.EndNoGCRegion));
        Check(GC.TryStartNoGCRegion(MiB));
        GC.Collect();
        Check(Support.Throws<InvalidOperationException>(GC.EndNoGCRegion));
    }

    public static void MemoryGoesBack()
    {
        long peak = Support.Elsewhere(() =>
        {
            var arrays = Enumerable.Range(0, 100_000).Select(_ => new string('x', 700)).ToArray();
            long size = Environment.WorkingSet;
            GC.KeepAlive(arrays);
            return size;
        });
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        Check(Environment.WorkingSet < peak - 80 * MiB);
    }
}

// These need GCHeapHardLimit to be 64 MiB.
static class LimitedTests
{
    const int MiB = Support.MiB;

    // How much fits, in pieces of about this size.
    static long Fill(int size) => Support.Elsewhere(() =>
    {
        var head = new StrongBox<Node>();
        long bytes = 0;
        try
        {
            for (; ; bytes += size + 64)
                head.Value = new Node(0) { Next = head.Value, Payload = new byte[size] };
        }
        catch (OutOfMemoryException)
        {
            head.Value = null;
            return bytes;
        }
    });

    public static void OutOfMemory()
    {
        Support.Check(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes == 64 * MiB);
        Support.Check(Support.Throws<OutOfMemoryException>(() => GC.KeepAlive(new byte[65 * MiB])));
        Support.Check(Fill(100) is > 48 * MiB and < 64 * MiB);
        Support.Check(Fill(5000) is > 48 * MiB and < 64 * MiB);
        // The built-in collector leaves little of its limit to large objects here.
        Support.Check(Fill(MiB) is > 0 and < 64 * MiB);
    }

    // Every block keeps survivors, so only the holes between them can take what comes next.
    public static void HolesAreReused()
    {
        var survivors = new List<Node>();
        for (int i = 0; i < 200_000; i++)
        {
            survivors.Add(new Node(i));
            GC.KeepAlive(new string('x', 100 + i % 800));
        }
        Support.Check(survivors.Select(node => node.Value).SequenceEqual(Enumerable.Range(0, 200_000)));
    }

    public static void LoweredLimit()
    {
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        AppContext.SetData("GCHeapHardLimit", 40UL * MiB);
        GC.RefreshMemoryLimit();
        int cycles = GC.CollectionCount(0);
        Support.Check(Fill(100) is > 20 * MiB and < 40 * MiB);
        Support.Check(GC.CollectionCount(0) - cycles < 60, "it gives up, and does not thrash");
    }
}

static class Program
{
    static void Main(string[] arguments)
    {
        var suite = arguments is ["limited", ..] ? typeof(LimitedTests) : typeof(Tests);
        var names = arguments.Where(name => name != "limited").ToList();
        foreach (var test in suite.GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            if (names.Count > 0 && !names.Contains(test.Name))
                continue;
            test.CreateDelegate<Action>()();
            Console.WriteLine($"ok {test.Name}");
        }
        Console.WriteLine($"asked for the server collector: {GCSettings.IsServerGC}");
    }
}
