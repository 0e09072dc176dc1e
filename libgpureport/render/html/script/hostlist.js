// Host lists as Slurm writes them: gpu[001-480],r[1-2]n[1-2]-ib.

const MOST_HOSTS = 100000;
const FOLDED = /[[,]/;
const HOST_ITEM = /(?:[^,[\]]|\[[\d,-]+\])+/g;

/** @param {string} list its items, which commas outside brackets separate */
function hostItems(list) {
  const items = list.match(HOST_ITEM) ?? [];
  return items.join(",") === list ? items : [];
}

/**
 * @param {string} ranges such as "01-03,07"
 * @returns {string[]} none if they are malformed or too many
 */
function expandRanges(ranges) {
  const numbers = [];
  for (const range of ranges.split(",")) {
    const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(range) ?? [];
    if (!first || numbers.length + Number(last) - Number(first) >= MOST_HOSTS) return [];
    for (let number = Number(first); number <= Number(last); number++) {
      numbers.push(String(number).padStart(first.length, "0"));
    }
  }
  return numbers;
}

/**
 * @param {string} list
 * @returns {string[]} none if it is no host list, or names too many
 */
function expandHosts(list) {
  const hosts = [];
  for (const item of hostItems(list)) {
    let names = [""];
    for (const [index, piece] of item.split(/[[\]]/).entries()) {
      const endings = index % 2 ? expandRanges(piece) : [piece];
      if (hosts.length + names.length * endings.length > MOST_HOSTS) return [];
      names = names.flatMap((name) => endings.map((ending) => name + ending));
    }
    for (const name of names) hosts.push(name);
  }
  return hosts;
}
