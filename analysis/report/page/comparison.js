// Several runs side by side.

// A row for each headline that some run has.
function comparedFigures(runs) {
  function rowsOf(job, figuresOf, inTrouble) {
    const own = runs.map((run) => figuresOf(run)?.headlines ?? []);
    const all = own.flat().sort((a, b) => a.place - b.place);
    return grouped(all, ({ path }) => path)
      .filter(([, [{ unless }]]) => !runs.every((run) => isNumber(figuresOf(run)?.[unless])))
      .map(([path, [headline]]) => {
        const found = own.map((headlines) => headlines.find((one) => one.path === path));
        return {
          ...headline,
          job,
          title: job ? `${job}: ${headline.title}` : headline.title,
          values: found.map((one) => one?.value),
          texts: found.map((one) => one?.text ?? "-"),
          intervals: found.map((one) => one?.interval),
          inTrouble: runs.map(inTrouble),
        };
      });
  }
  const ofJobs = grouped(runs.flatMap(jobsOf), ([name]) => name)
    .flatMap(([name]) => {
      const jobIn = (run) => new Map(jobsOf(run)).get(name);
      return rowsOf(name, jobIn, (run) => !jobIn(run) || faultsOf(jobIn(run)).length > 0);
    });
  const hasTrouble = (run) => jobsOf(run).some(([, job]) => faultsOf(job).length > 0);
  const ofCluster = rowsOf("", (run) => run.summary, hasTrouble);
  const oneCurrency = unique(runs.map((run) => run.summary.cost?.currency).filter(Boolean)).length <= 1;
  return [...ofJobs, ...ofCluster].map((row) => ({ ...row, comparable: oneCurrency || SCALES.has(row.scale) }));
}

function change(value, from) {
  const percent = 100 * (value / from - 1);
  if (!isNumber(value) || !isNumber(from) || !isNumber(percent) || Math.abs(percent) < 0.05) return "";
  return percent >= 200
    ? `${digits(value / from)}×`
    : `${percent > 0 ? "+" : "−"}${Math.abs(percent).toFixed(Math.abs(percent) < 10 ? 1 : 0)}%`;
}

// What makes the comparison one of workloads, or of nothing, and not of hardware.
function unlikeWork(runs) {
  return grouped(runs.flatMap(jobsOf), ([name]) => name)
    .flatMap(([name, named]) => {
      const jobs = named.map(([, job]) => job);
      const settings = runs.flatMap((run) => run.tables.settings ?? []).filter((row) => row.topic === `job ${name}`);
      const differ = (values) => unique(values.filter(Boolean)).length > 1;
      // A key may be a figure, or a setting, which only the runs with details have.
      const differing = Object.keys(jobs[0].verdict.work).filter(
        (key) =>
          differ(jobs.map((job) => job.verdict.work[key])) ||
          differ(settings.map((row) => keyInWords(row.key) === keyInWords(key) && row.value)),
      );
      return [
        jobs.length < runs.length && `${name} is not in every run.`,
        differing.length > 0 && `${name} is not the same work in every run: it differs in ${differing.join(", ")}.`,
        jobs[0].verdict.ignores_hardware &&
          `${name} has a fixed duration, which is the same on any hardware without a power cap or a 'speed'.`,
      ].filter(Boolean);
    });
}

function comparisonPage(runs) {
  const { labels, verdict } = DATA;
  runs.forEach((run, i) => (run.label = labels[i]));
  const rows = comparedFigures(runs);
  const firstOfJobs = grouped(
    rows.filter((row) => row.job && row.path !== "cost"),
    (row) => row.job,
  ).map(([, own]) => own[0]);
  const cost = rows.find((row) => row.path === "cost.total" && row.comparable);
  const main = [
    ...(firstOfJobs.length > 0 ? firstOfJobs : rows.filter((row) => row.path === "makespan_s")),
    ...rows.filter((row) => row.path === "cost" && row.comparable).slice(0, 2),
    cost,
  ].filter(Boolean);

  function bars(row) {
    const all = labels.map((label, i) =>
      row.inTrouble[i] ? [`${label} (in trouble)`, row.values[i], UNRANKED] : [label, row.values[i], colour(i)],
    );
    return figure(
      "",
      row.title,
      "",
      barChart(all, (value) => row.texts[row.values.indexOf(value)] ?? "-"),
    );
  }

  function cells(row) {
    return [
      withHelp(element("span", row.title), row.help),
      ...row.values.map((value, i) => [
        element("span", row.texts[i]),
        element("small", row.comparable && change(value, row.values[0])),
        row.intervals[i] && element("small.range", row.intervals[i]),
      ]),
    ];
  }

  const stacks = (key, title, unit) =>
    grouped(
      runs
        .flatMap((run, i) => jobsOf(run).map(([name, job]) => [name, labels[i], partsOf(job[key])]))
        .filter(([, , parts]) => parts.length > 0),
      ([name]) => name,
    )
      .map(([name, own]) =>
        figure(
          ".wide",
          `${name}: ${title}`,
          "",
          stackedChart(
            own.map(([, ...bar]) => bar),
            unit,
          ),
        ),
      );
  const troubles = runs.flatMap((run, i) =>
    [
      ...jobsOf(run)
        .filter(([, job]) => faultsOf(job).length > 0)
        .map(([name, job]) => `${name} ${faultsOf(job).join(" and ")}`),
      ...run.summary.warnings,
    ].map((text) => `${labels[i]}: ${text}`),
  );
  const doubts = runs.flatMap((run, i) =>
    jobsOf(run)
      .filter(([, job]) => job.evidence && job.evidence.grade !== "measured")
      .map(([name, job]) => [`${labels[i]}, ${name}: `, gradeInWords(job.evidence.grade), `. ${job.evidence.reasons[0]}`]),
  );
  const ofRuns = runs.flatMap((run) => run.summary.warnings);
  const ofStudy = DATA.warnings.filter((warning) => !ofRuns.some((own) => warning.endsWith(own)));
  const detailed = runs.filter((run) => run.scenario);

  return {
    lead: labels.length > 6 ? `${labels.slice(0, 6).join(" · ")} and ${labels.length - 6} more` : labels.join(" · "),
    sections: [
      verdictSection(verdict, [
        note(cost && "Built-in prices are estimates: replace them with quotes before ordering."),
        warningList([...ofStudy, ...unlikeWork(runs), ...troubles]),
      ]),
      financeSection(verdict, runs),
      section(
        "Job by job",
        figures(
          main.map(bars),
          cost &&
            main.length > 1 &&
            figure(
              "",
              "Cost against speed",
              "",
              labelledScatter(
                labels.map((label, i) => [
                  cost.inTrouble[i] ? `${label} (in trouble)` : label,
                  cost.values[i],
                  main[0].values[i],
                  cost.inTrouble[i],
                ]),
                [cost.title, scaleOf(cost.scale)],
                [main[0].title, scaleOf(main[0].scale)],
              ),
            ),
        ),
        trustCallout(hasIntervals(runs) && "The ranges in the table below are", doubts),
      ),
      section(
        "Side by side",
        element("div.compared", table("lr", ["", ...labels], rows.map(cells))),
        note(
          `Differences are from ${labels[0]}. One that is small against the ranges may not be real.`,
        ),
        table(
          "l",
          ["Run", "Hardware"],
          runs.map((run, i) => [labels[i], hardwareInWords(run.summary)]),
        ),
      ),
      section(
        "Where time and memory go",
        figures(stacks("breakdown_s", "one step", TIME), stacks("memory_bytes", "memory of the fullest GPU", BYTES)),
      ),
      latencySection(
        runs.flatMap((run, i) =>
          (run.tables.quantiles ?? []).map((row) => ({ ...row, line: `${labels[i]}: ${row.job}` })),
        ),
      ),
      detailed.length > 0 && section(
        "Each run in detail",
        detailed.length < runs.length && note(`Only the first ${detailed.length} runs have details.`),
        withMenus([["Run", detailed.map((run, i) => [labels[i], run])]], detailSections),
      ),
    ],
  };
}
