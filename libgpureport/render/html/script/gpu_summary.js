// The cards above the explorer, counted again for the GPUs that pass its filters.

/**
 * By the keys of the cards' fields.
 * @param {Gpu[]} gpus
 * @returns {Record<string, number | undefined>}
 */
function summarizeGpus(gpus) {
  const states = { running: 0, idle: 0, unallocated: 0, unavailable: 0, fault: 0, unknown: 0 };
  const sums = { nodes: 0, gpus: 0, allocated: 0 };
  let measured = false;
  let owner;
  for (const gpu of gpus) {
    if (gpu.unlisted) continue;
    sums.nodes += Number(gpu.owner !== owner);
    sums.gpus++;
    sums.allocated += Number(gpu.allocated);
    states[gpu.state]++;
    measured ||= gpu.utilization !== null;
    owner = gpu.owner;
  }
  const rate = measured ? (100 * states.running) / sums.gpus : undefined;
  const unallocated = states.unallocated + states.unavailable;
  return { ...sums, ...states, unallocated, operating_rate: rate };
}

/**
 * @param {HTMLElement} widget
 * @param {Gpu[]} gpus
 */
function createGpuSummary(widget, gpus) {
  const cards = findAll(widget.closest(".blocks") ?? widget, ".cards > [data-key]")
    .map((card) => ({ key: card.dataset.key ?? "", figure: findAll(card, "dd")[0] }))
    // What the whole report does not know, a part of it does not either.
    .filter(({ figure }) => /^\d/.test(figure.textContent ?? ""))
    .map((card) => ({ ...card, whole: [...card.figure.childNodes] }));
  const all = summarizeGpus(gpus);

  /**
   * @param {string} key
   * @param {number | undefined} value
   */
  function drawFigure(key, value) {
    if (value === undefined) return absent();
    return key === "operating_rate" ? measure(value, "%") : partOf(value, all[key] ?? 0);
  }

  return {
    /** @param {Gpu[]} kept */
    draw(kept) {
      const sums = kept === gpus ? null : summarizeGpus(kept);
      for (const { key, figure, whole } of cards) {
        figure.replaceChildren(...(sums ? [drawFigure(key, sums[key])] : whole));
      }
    },
  };
}
