/**
 * Makes `work` run once at a time. Calls that arrive meanwhile cause one more run, so no queue builds up.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>} Resolves after a run that began no earlier than the call.
 */
export function coalesced(work) {
  /** @type {Promise<void> | null} */
  let running = null;
  let again = false;
  async function catchUp() {
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    running ??= Promise.resolve().then(catchUp);
    return running;
  };
}
