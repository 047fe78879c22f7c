import { setImmediate } from 'node:timers/promises'

let lastTurn: Promise<void> = Promise.resolve()

/**
 * Resolves in a turn of the event loop that no other caller gets. Starting a process holds the loop for milliseconds,
 * and a hundred agents that did so in one turn would freeze the window.
 */
export function ownTurn(): Promise<void> {
  return (lastTurn = lastTurn.then(() => setImmediate()))
}
