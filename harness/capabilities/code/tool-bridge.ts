import { setImmediate } from 'node:timers/promises'
import { BridleError } from '#core/errors'
import { textOf } from '#core/llm/messages'
import { errorResult } from '#core/tools/pipeline'
import { CallPool } from '#core/tools/pool'
import type { ToolCall } from '#core/tools/tool'
import { unwrap, type Tools } from '#core/tools/tools'
import type { Program } from './code.ts'

export const RUN_CODE = 'run_code'
const MAX_PARALLEL_CALLS = 10

/** Answers a program's `tools.NAME(…)`: each is a call of its own, through the whole pipeline, under `parent`. */
export function toolBridge(tools: Tools, parent: ToolCall): Program['onCall'] {
  const pool = new CallPool(MAX_PARALLEL_CALLS)
  return async (path, given, signal) => {
    const { name, arguments: input } = unwrap({ name: path.replace(/^tools\./, ''), arguments: given })
    // Or else a program could get round its limits, by starting more of itself.
    if (name === RUN_CODE || name === parent.tool.name)
      throw new BridleError('DENIED', `A program cannot call ${name}.`)
    const request = { id: crypto.randomUUID(), name, arguments: input, parentId: parent.id }
    const call = tools.prepare(parent.agent, request, signal)
    const { output, content, errorCode } = await pool.run({
      parallel: call.parallel,
      async run() {
        // Thousands may be queued, and some tools never wait, so other agents get a turn in between.
        await setImmediate()
        // What is still queued when the program ends never enters the pipeline, and is not logged.
        return signal.aborted ? errorResult(signal.reason) : call.run()
      },
    })
    if (output !== undefined) return output
    if (errorCode) throw new BridleError(errorCode, `${name}: ${textOf(content)}`)
    return textOf(content)
  }
}
