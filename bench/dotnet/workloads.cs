// workloads NAME SCALE: allocation-heavy programs. Each prints a checksum of its results.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Workloads;

sealed record Point(double X, double Y, Point Previous);

sealed record Tree(Tree Left, Tree Right)
{
    public static Tree Grow(int depth) =>
        depth == 0 ? new(null, null) : new(Grow(depth - 1), Grow(depth - 1));

    public int Count() => Left is null ? 1 : 1 + Left.Count() + Right.Count();
}

sealed record Account(string Name, long Balance, int[] History);

static class Program
{
    // The ring makes the objects escape, so that the JIT cannot put them on the stack.
    static long ShortLived(double scale)
    {
        var ring = new Point[256];
        long sum = 0;
        for (long i = 0; i < 100_000_000 * scale; i++)
        {
            sum += (long)(ring[i & 255]?.X ?? 0);
            ring[i & 255] = new Point(i & 7, i, new Point(1, 2, null));
        }
        return sum;
    }

    static long Trees(double scale)
    {
        var old = Tree.Grow(20);
        long sum = 0;
        for (int depth = 4; depth <= 18; depth += 2)
            for (int i = 0; i < (1 << (23 - depth)) * scale; i++)
                sum += Tree.Grow(depth).Count();
        return sum + old.Count();
    }

    static long LargeDictionary(double scale)
    {
        const int Keys = 1_000_000;
        var random = new Random(1);
        var accounts = new Dictionary<int, Account>();
        for (int i = 0; i < 4_000_000 * scale; i++)
        {
            int key = random.Next(Keys);
            long balance = accounts.TryGetValue(key, out var earlier) ? earlier.Balance : 0;
            accounts[key] = new Account($"account {key}", balance + i, new int[random.Next(12)]);
        }
        return accounts.Values.Sum(account => account.Balance + account.Name.Length);
    }

    static long Strings(double scale)
    {
        var random = new Random(2);
        var recent = new string[20_000];
        long sum = 0;
        for (int i = 0; i < 600_000 * scale; i++)
        {
            var line = new StringBuilder();
            for (int words = 1 + random.Next(40); words > 0; words--)
                line.Append("word").Append(random.Next(100_000)).Append(' ');
            var shouted = line.ToString().Split(' ').Select(word => word.ToUpperInvariant());
            string joined = string.Join(", ", shouted).Replace("WORD1", "one");
            recent[random.Next(recent.Length)] = joined;
            sum += joined.Length;
        }
        return sum;
    }

    static async Task<int> Descend(int depth)
    {
        await Task.Yield();
        if (depth == 0)
            return 1;
        int[] halves = await Task.WhenAll(Descend(depth - 1), Descend(depth - 1));
        return halves.Sum();
    }

    static long Tasks(double scale) =>
        Enumerable.Range(0, (int)(200 * scale)).Sum(_ => (long)Descend(13).Result);

    static void Main(string[] arguments)
    {
        double scale = double.Parse(arguments[1], CultureInfo.InvariantCulture);
        Console.WriteLine(arguments[0] switch
        {
            "short-lived" => ShortLived(scale),
            "trees" => Trees(scale),
            "dictionary" => LargeDictionary(scale),
            "strings" => Strings(scale),
            "tasks" => Tasks(scale),
            _ => throw new ArgumentException($"no workload is named {arguments[0]}"),
        });
    }
}
