// node jobs.js HOST PORT QUEUE JOBS: adds the jobs one by one while a worker completes them. Any fault ends it with status 1.
'use strict';

const assert = require('node:assert');
const { Queue, Worker } = require('bullmq');

const PRODUCERS = 50;
const CONCURRENCY = 50;
const PATIENCE_MILLIS = 120_000;

const [host, port, name, count] = process.argv.slice(2);
const jobs = Number(count);
const connection = { host, port: Number(port) };

function fail(cause) {
  console.error(cause);
  process.exit(1);
}

async function main() {
  const queue = new Queue(name, { connection }).on('error', fail);
  const worker = new Worker(name, async (job) => ({ sent: job.data.number }), { connection, concurrency: CONCURRENCY });
  worker.on('error', fail).on('failed', (job, cause) => fail(cause));

  const completed = new Set();
  const allCompleted = new Promise((resolve) => {
    worker.on('completed', (job, result) => {
      assert(!completed.has(result.sent), `job ${job.id} was completed twice`);
      if (completed.add(result.sent).size === jobs) {
        resolve();
      }
    });
  });

  let added = 0;
  async function produce() {
    while (added < jobs) {
      const number = added++;
      await queue.add('welcome', { number, to: `user-${number}@example.com`, template: 'welcome', locale: 'en' });
    }
  }

  await Promise.all([allCompleted, ...Array.from({ length: PRODUCERS }, produce)]);
  await Promise.all([worker.close(), queue.close()]);
}

setTimeout(() => fail('gave up waiting for the jobs'), PATIENCE_MILLIS).unref();
main().then(() => process.exit(0), fail);
