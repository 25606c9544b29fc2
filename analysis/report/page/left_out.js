// What a large run's page has no room for is named, so that no job goes missing unsaid.

function leftOutNote({ tables }, name) {
  const jobs = (tables.left_out ?? []).filter((row) => row.table === name).map((row) => row.job);
  const names = `${jobs.slice(0, 50).join(", ")}${jobs.length > 50 ? ` and ${digits(jobs.length - 50)} more` : ""}`;
  return jobs.length > 0 && note(`There is no room here for ${names}. The trace has them.`);
}

// The jobs beyond those that the page has in full.
function furtherJobs(run) {
  const rows = run.tables.further_jobs;
  const whole = jobsOf(run).length;
  const unlisted = run.job_count - whole - rows.length;
  const rest = unlisted > 0 ? `, but for ${digits(unlisted)} that only 'clustersim show --json' gives` : "";
  return (
    run.job_count > whole && [
      note(
        `The first ${whole} of ${counted(run.job_count, "job")} are shown in full. These are the others, those in ` +
          `trouble first${rest}.`,
      ),
      table(
        "llllr",
        ["Job", "Kind", "Trouble", "Result", "GPUs", "Waited", "Ended at"],
        rows.map((job) => [
          job.name,
          job.kind,
          element("span.bad", job.trouble),
          job.result,
          job.gpus,
          job.wait,
          job.end,
        ]),
      ),
    ]
  );
}

function furtherJobsSection(runs) {
  const ofRun = (run) => {
    const jobs = furtherJobs(run);
    return jobs && [element("h3", `${run.summary.name || "Untitled"} (${run.file})`), jobs];
  };
  return runs.length > 1 && section("Further jobs", runs.map(ofRun));
}
