// Buffers, zlib's thread pool, the JIT and worker threads, each of which has its own isolate.
const { createHash } = require("crypto");
const { readFileSync } = require("fs");
const { promisify } = require("util");
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");
const zlib = require("zlib");

async function digest(text) {
  const counts = new Map();
  for (const word of text.split(/\s+/)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const packed = await promisify(zlib.gzip)(JSON.stringify([...counts].sort()), { level: 1 });
  return createHash("sha256").update(await promisify(zlib.gunzip)(packed)).digest("hex");
}

function digestInWorker(text) {
  return new Promise((resolve, reject) =>
    new Worker(__filename, { workerData: text }).on("message", resolve).on("error", reject));
}

async function main() {
  const parts = readFileSync(process.argv[2], "utf8").match(/[^]{1,200000}/g);
  const digests = parts.map((part, i) => (i % 4 === 0 ? digestInWorker(part) : digest(part)));
  console.log((await Promise.all(digests)).join("\n"));
}

if (isMainThread) main();
else digest(workerData).then((result) => parentPort.postMessage(result));
