// What the cluster costs, and the power that it draws.

function costVerdict(run) {
  const { cost, words, headlines } = run.summary;
  if (!cost) return null;
  const owning = isNumber(cost.total)
    ? ` costs ${words.cost.total} to own for ${shown(cost.life_s, MONTHS)}`
    : " has no known cost to own";
  const renting = isNumber(cost.rent_total) && `, against ${words.cost.rent_total} to rent the GPU time that it uses`;
  return element(
    "div.verdict",
    element("h3", element("b", "The cluster"), owning, renting, "."),
    headlineTiles(headlines.filter(({ path }) => /^(cost|site)\./.test(path))),
    note(
      [
        (isNumber(cost.capital) || isNumber(cost.rent_total)) &&
          `Prices are estimates${cost.prices_as_of ? ` as of ${cost.prices_as_of}` : ""}: replace them with quotes before ordering.`,
        isNumber(cost.total) && isNumber(cost.utilization) && `The GPUs are taken to be in use ${words.cost.utilization} of the time.`,
        cost.unpriced?.length > 0 && `There is no price for ${cost.unpriced.join(", ")}.`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
  );
}

function ownOrRentChart(cost) {
  const scale = scaleOf(cost.currency);
  const x = valueAxis("Time", MONTHS, cost.life_s, { max: Math.round((cost.life_s / MONTHS[0].size) * 10) / 10 });
  const y = valueAxis("Spent", scale, Math.max(cost.total, cost.rent_total));
  const line = (name, first, last) => ({
    name,
    type: "line",
    data: [
      [0, first / y.size],
      [cost.life_s / x.size, last / y.size],
    ],
  });
  return chart(250, {
    grid: plotArea(36),
    legend: legend(),
    xAxis: x,
    yAxis: y,
    tooltip: tooltip((item) => [item.seriesName, shown(item.value[1] * y.size, scale)]),
    series: [line("Own", cost.capital, cost.total), line("Rent", 0, cost.rent_total)],
  });
}

function breakEvenInWords(cost, words) {
  const pays = isNumber(cost.break_even_s) && cost.break_even_s <= cost.life_s;
  if (!(cost.owned_gpus > 0)) {
    return pays
      ? `Owning is cheaper after ${words.cost.break_even_s}.`
      : "Renting is cheaper for the whole of its life.";
  }
  const both = `Both lines include the ${counted(cost.owned_gpus, "GPU")} owned already.`;
  if (cost.capital === 0) return both;
  return `${both} The purchase ${pays ? `pays after ${words.cost.break_even_s}` : "does not pay within its life"}.`;
}

function costSection(run) {
  const { cost, site, words } = run.summary;
  if (!cost) return null;
  const parts = (title, key, sum) =>
    isNumber(cost[sum]) &&
    partsOf(cost[key]).length > 0 &&
    figure("", title, `${words.cost[sum]} in all.`, partsChart(partsOf(cost[key]), scaleOf(cost.currency)));
  const power = run.tables["series/power"];
  const jobs = jobsOf(run)
    .filter(([, job]) => isNumber(job.cost) || isNumber(job.energy_j))
    .map(([name, job]) => [
      name,
      ...["cost", "cost_per_million_tokens", "energy_j", "energy_per_token_j"].map((key) => [
        job.words[key],
        isNumber(job.interval?.low[key]) &&
          element("small.range", `${job.words.interval.low[key]} to ${job.words.interval.high[key]}`),
      ]),
    ]);
  return section(
    "Cost and power",
    figures(
      parts("The purchase", "capital_parts", "capital"),
      parts("Running it for a year", "running_parts", "running_per_year"),
      isNumber(cost.total) &&
        isNumber(cost.rent_total) &&
        figure(
          "",
          "Owning against renting",
          breakEvenInWords(cost, words),
          ownOrRentChart(cost),
        ),
      power?.length > 0 &&
        figure(
          "",
          "Power",
          `The equipment draws ${words.cluster.mean_power_w} on average` +
            `${isNumber(site?.racks) ? `, in ${counted(site.racks, "rack")} at a PUE of ${words.site.pue}` : ""}.`,
          seriesChart(
            [
              ["With cooling", power, "facility_power_w"],
              ["Equipment", power, "power_w"],
            ],
            "Power",
            POWER,
          ),
        ),
    ),
    financeFigures(run),
    table("lr", ["Job", "Cost", "For a million tokens", "Energy", "For a token"], jobs),
    isNumber(cost.idle) &&
      note(
        `Jobs pay for their own GPU time, priced for ${words.cost.charged_utilization} use. ` +
          `The run costs ${words.cost.run}, ` +
          (cost.idle < 0 ? "which is less than they are charged." : `of which ${words.cost.idle} is for idle GPUs.`),
      ),
  );
}
