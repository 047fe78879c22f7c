import { EventEmitter } from 'node:events'

/** `location` is that of the plugin whose code the error's stack names. Many stacks name none. */
export const uncaught = new EventEmitter<{ fault: [error: unknown, location?: string] }>().setMaxListeners(0)

/** From now on, what a timer or a promise leaves uncaught is reported, and does not end the process and every agent. */
export function surviveUncaught(locate: (stack: string) => string | undefined): void {
  const report = (error: unknown): void => {
    const location = locate(String((error as Error | undefined)?.stack))
    console.error(`${location ? `The plugin ${location}` : 'A plugin'} left an error uncaught:`, error)
    uncaught.emit('fault', error, location)
  }
  process.on('uncaughtException', report).on('unhandledRejection', report)
}
