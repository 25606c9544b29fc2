// The jobs of a shared cluster, from the packed tables that job_log.cpp describes. Times are in seconds.

const QUANTITY_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The rows of a packed ChartTable, as objects.
function unpackedRows({ columns, texts, of_text: ofText, rows: letters }) {
  const isText = columns.map((column) => ofText.includes(column));
  const rows = [];
  let [row, column, bits, weight] = [{}, 0, 0, 1];
  for (const letter of letters) {
    const digit = QUANTITY_LETTERS.indexOf(letter);
    bits += (digit % 32) * weight;
    weight *= 32;
    if (digit >= 32) continue;
    const number = bits % 2 === 0 ? bits / 2 : (1 - bits) / 2;
    row[columns[column]] = isText[column] ? texts[number] : number;
    bits = 0;
    weight = 1;
    if (++column < columns.length) continue;
    rows.push(row);
    row = {};
    column = 0;
  }
  return rows;
}

// The `jobs` in the order of submission, their `stays` in the queue, and the `blocks` of GPUs that they held, if the
// page has those.
function jobLog({ log: [{ tick_s: tick, jobs: count, stride }], placements, ...tables }) {
  let [id, ticks] = [0, 0];
  const jobs = tables.log_jobs.map(({ id: moreId, submit: moreTicks, wait, run, gpus, name, user, status }) => {
    id += moreId;
    ticks += moreTicks;
    const [submit, start, end] = [ticks, ticks + wait, ticks + wait + Math.max(run, 0)].map((time) => time * tick);
    return { id, name, user, status, gpus, submit, start, end, wait: wait * tick, started: run >= 0 };
  });
  const byId = new Map(jobs.map((job) => [job.id, job]));

  const waits = jobs.filter((job) => job.wait > 0).map(({ submit, start, gpus }) => [submit, start, gpus]);
  const requeues = (tables.log_requeues ?? []).map((row) => [
    row.start * tick,
    (row.start + row.length) * tick,
    byId.get(row.id)?.gpus ?? 0,
  ]);

  id = 0;
  function unpackedBlock({ id: moreId, gpu, gpus, after, before }) {
    const job = byId.get((id += moreId));
    return { job: job.name, id, gpu, gpus, start_s: job.start + after * tick, end_s: job.end - before * tick };
  }
  const blocks = isRaster(placements) ? tables.log_held?.map(unpackedBlock) : placements.length > 0 ? placements : null;
  return { jobs, byId, count, isSample: stride > 1, stays: [...waits, ...requeues], blocks };
}

// Rows like those of /series/queue: the mean of the jobs waiting, and of their GPUs, in each of `count` bins.
function queueBetween(stays, from, to, count) {
  const width = (to - from) / count;
  const bins = Array.from({ length: count }, (_, i) => ({
    start_s: from + i * width,
    end_s: from + (i + 1) * width,
    jobs: 0,
    gpus: 0,
  }));
  for (const [start, end, gpus] of stays) {
    for (let i = Math.max(0, Math.floor((start - from) / width)); i < count && bins[i].start_s < end; i++) {
      const share = (Math.min(end, bins[i].end_s) - Math.max(start, bins[i].start_s)) / width;
      bins[i].jobs += share;
      bins[i].gpus += share * gpus;
    }
  }
  return bins;
}
