// server SCALE [flat]: an ASP.NET Core server and its clients in one process, on a loopback port
// that the system picks. With `flat` it fails if the process goes on growing once it is warm.
using System;
using System.Collections.Concurrent;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Json;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Logging;

const int Clients = 16, Rounds = 4, Sessions = 500;
int requests = (int)(400 * double.Parse(args[0], CultureInfo.InvariantCulture));

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, 0));
var app = builder.Build();
var sessions = new ConcurrentDictionary<int, Item[]>();
app.MapGet("/items/{id}", (int id) => sessions[id % Sessions] = Enumerable.Range(id, 100)
    .Select(i => new Item(i, $"item number {i}", [$"tag {i % 7}", $"tag {i % 11}"])).ToArray());
await app.StartAsync();

using var http = new HttpClient(new SocketsHttpHandler { UseProxy = false });
http.BaseAddress = new Uri(app.Urls.Single());

async Task<long> Client(int number)
{
    long sum = 0;
    for (int i = 0; i < requests; i++)
    {
        var items = await http.GetFromJsonAsync<Item[]>($"/items/{number * requests + i}");
        sum += items.Sum(item => item.Id + item.Name.Length + item.Tags[1].Length);
    }
    return sum;
}

long warmSize = 0, warmAllocated = 0;
for (int round = 1; round <= Rounds; round++)
{
    Console.WriteLine((await Task.WhenAll(Enumerable.Range(0, Clients).Select(Client))).Sum());
    if (round == Rounds / 2)
        (warmSize, warmAllocated) = (Environment.WorkingSet, GC.GetTotalAllocatedBytes());
}
long growth = Environment.WorkingSet - warmSize;
long allocated = GC.GetTotalAllocatedBytes() - warmAllocated;
await app.StopAsync();
if (args is [_, "flat"] && growth > allocated / 10)
    throw new InvalidOperationException($"grew by {growth} bytes while allocating {allocated}");

record Item(int Id, string Name, string[] Tags);
