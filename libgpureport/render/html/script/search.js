// What every search box takes: words, "whole values" and host lists, all of which must be found.

/** @typedef {(text: string) => boolean} Term */

/** @param {string} text */
function literalPattern(text) {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}

/**
 * Terms make no text of their own: collecting that much garbage stalls a large page.
 * @param {string} query
 * @param {boolean} [unfolds] the texts may be host lists
 * @returns {Term[]}
 */
function parseQuery(query, unfolds = false) {
  return [...query.matchAll(/"([^"]*)("?)|\S+/g)].map(([whole, quoted, closed]) => {
    const word = quoted ?? whole;
    const pattern = new RegExp(closed ? `^${literalPattern(word)}$` : literalPattern(word), "i");
    const isList = FOLDED.test(word);
    const hosts = new Set(isList || (unfolds && fleet.has(word)) ? expandHosts(word) : []);
    if (!hosts.size) return (text) => pattern.test(text);
    if (!unfolds) return (text) => hosts.has(text) || pattern.test(text);
    /** @param {string} text a folded list holds names that it does not spell */
    const holdsOne = (text) => FOLDED.test(text) && expandHosts(text).some((one) => hosts.has(one));
    return (text) => pattern.test(text) || hosts.has(text) || holdsOne(text);
  });
}
