import type { GuestCall } from '#capabilities/code/code'

type Task = Promise<unknown> | (() => unknown)
type Stage = (value: unknown, item: unknown, index: number) => unknown

/** Runs inside the isolate. It is sent there as text, so it can use nothing around it. */
export function scriptGlobals(call: GuestCall): Record<string, unknown> {
  let phase: string | undefined
  /** One failure must not throw away what the other agents found. */
  const orNull = (work: () => unknown, index: number): Promise<unknown> =>
    Promise.resolve()
      .then(work)
      .catch((error: unknown) => {
        console.log(`Item ${index} failed and is null. ${String(error)}`)
        return null
      })
  return {
    phase: (title: unknown): void => void (phase = String(title)),
    agent: (prompt: unknown, options?: object): Promise<unknown> => call('agent', { phase, ...options, prompt }),
    parallel: (tasks: Task[]): Promise<unknown[]> =>
      Promise.all(tasks.map((task, index) => orNull(typeof task === 'function' ? task : () => task, index))),
    pipeline: (items: unknown[], ...stages: Stage[]): Promise<unknown[]> =>
      Promise.all(
        items.map((item, index) =>
          orNull(async () => {
            let value = item
            for (const stage of stages) value = await stage(value, item, index)
            return value
          }, index),
        ),
      ),
  }
}
