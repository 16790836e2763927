// What the server has yet to confirm. It is kept in the browser, so it outlives the server and the tab.
// All tabs share one outbox. Each item has a key of its own, so no tab can overwrite another's.

/** @template Item */
export class Outbox {
  #prefix;
  #clock = 0;
  /** @type {Map<string, Item>} Those that the browser's storage has no room for. */
  #unstored = new Map();

  /**
   * @param {string} name Tabs that give the same name share their items.
   * @param {() => void} onChange Called when another tab adds or removes one.
   */
  constructor(name, onChange) {
    this.#prefix = `outbox ${JSON.stringify(name)} `;
    addEventListener("storage", (event) => event.key?.startsWith(this.#prefix) && onChange());
  }

  /**
   * Keys sort in the order of adding.
   * @param {Item} item
   */
  add(item) {
    this.#clock = Math.max(this.#clock + 1, Date.now() * 1000);
    const key = `${this.#prefix}${this.#clock} ${crypto.randomUUID()}`;
    try {
      localStorage.setItem(key, JSON.stringify(item));
    } catch {
      this.#unstored.set(key, item);
    }
    return key;
  }

  /** @returns {Map<string, Item>} Oldest first. */
  items() {
    const items = new Map();
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    for (const key of [...stored, ...this.#unstored.keys()].sort()) {
      const item = this.#unstored.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "null");
      if (item) items.set(key, item);
      // New items go after these even if the computer's clock has been set back.
      this.#clock = Math.max(this.#clock, Number.parseInt(key.slice(this.#prefix.length), 10));
    }
    return items;
  }

  /** @param {string} key */
  remove(key) {
    localStorage.removeItem(key);
    this.#unstored.delete(key);
  }

  /**
   * One tab at a time sends, so items arrive in order.
   * @template T
   * @param {() => Promise<T>} send
   */
  async exclusively(send) {
    return await navigator.locks.request(this.#prefix, send);
  }
}
