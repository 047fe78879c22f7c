import { parentPort } from 'node:worker_threads'
import { JSException, QuickJS, type JSValueHandle, type QuickJSOptions } from 'quickjs-wasi'
import { transform, type Options } from 'sucrase'
import type { ErrorInfo } from '#core/errors'
import type { GuestMessage } from '../code.ts'
import { MAX_OUTPUT_CHARS, outOfMemory, tooMuchOutput } from '../limits.ts'
import { guestMain, type GuestHost } from './isolate-guest.ts'

export interface IsolateStart {
  wasm: QuickJSOptions['wasm']
  source: string
  globals?: string
  memoryMb: number
}

const PRINT_BATCH_MS = 20
const MAX_TIMERS = 10_000
const STRIP_TYPES: Options = { transforms: ['typescript'], disableESTransforms: true, keepUnusedImports: true }
const NEVER_ENDS = 'The program awaits a promise that nothing will ever settle.'

const post = (message: GuestMessage): void => parentPort!.postMessage(message)

function primitive(value: JSValueHandle): string | number | undefined {
  if (value.isUndefined) return undefined
  return value.isNumber ? value.toNumber() : value.toString()
}

/** Keeps the program's own lines of a stack. Types are stripped in place, so the numbers are true. */
function failure(description: string): ErrorInfo {
  const message = description
    .replaceAll(/^ +at (?:.*\bprogram:(\d+).*|.*)\n?/gm, (_, line?: string) => (line ? `  at line ${line}\n` : ''))
    .replaceAll(/^(  at line \d+\n)\1+/gm, '$1')
  return { code: 'CODE_FAILED', message: message.trim().slice(0, 10_000) }
}

/** Starts a program, and returns the function that hands it a reply. */
async function start({ wasm, source, globals, memoryMb }: IsolateStart): Promise<(json: string) => void> {
  const memoryLimit = memoryMb * 2 ** 20
  const timers = new Set<NodeJS.Timeout>()
  /** The size of each open call, by its id. The host holds those bytes, so they count as the program's. */
  const calls = new Map<number, number>()
  const unhandled = new Map<number, string>()
  const output = { unsent: '', sentAt: 0, length: 0 }
  let callBytes = 0
  let finished: { returned?: string } | undefined
  let over = false

  const vm = await QuickJS.create({
    wasm,
    memoryLimit,
    onUnhandledRejection(promise: JSValueHandle, reason: JSValueHandle, handled: boolean) {
      if (handled) unhandled.delete(promise.identity)
      else if (unhandled.size < 100) unhandled.set(promise.identity, ask('describe', reason).toString())
    },
  })
  let api: JSValueHandle
  const ask = (name: string, value: JSValueHandle): JSValueHandle =>
    api.getProp(name).consume((method) => vm.callFunction(method, vm.undefined, value))

  /** After an error the host ends this thread, whatever the program is doing. */
  function end(result: { returned?: string; error?: ErrorInfo }): void {
    if (over) return
    over = true
    flush()
    timers.forEach(clearTimeout)
    post({ type: 'end', ...result })
  }

  const abort = (error: ErrorInfo): void => end({ error })

  function flush(): void {
    if (output.unsent) post({ type: 'print', text: output.unsent })
    output.unsent = ''
    output.sentAt = performance.now()
  }

  /** Runs `enter` and all that it sets off, then sees whether the program is over. */
  function step(enter: () => void): void {
    if (over) return
    try {
      enter()
      vm.executePendingJobs()
    } catch (thrown) {
      const { name, message, stack } = thrown as Error
      abort(message === 'out of memory' ? outOfMemory(memoryMb) : failure(`${name}: ${message}\n${stack}`))
    }
    flush()
    // A call that the program forgot to await still runs to its end, and its failure is reported.
    if (calls.size > 0 || (!finished && timers.size > 0)) return
    for (const description of unhandled.values()) abort(failure(`A promise that nothing awaits failed. ${description}`))
    end(finished ?? { error: failure(NEVER_ENDS) })
  }

  const deliver = (json: string): void =>
    step(() => vm.newString(json).consume((text) => ask('deliver', text).dispose()))

  const host: GuestHost = {
    print(text) {
      if ((output.length += text.length) > MAX_OUTPUT_CHARS) return abort(tooMuchOutput)
      output.unsent += text
      if (performance.now() - output.sentAt > PRINT_BATCH_MS) flush()
    },
    call(id, name, input) {
      calls.set(id, input.length)
      if ((callBytes += input.length) > memoryLimit / 4) return abort(outOfMemory(memoryMb))
      flush()
      post({ type: 'call', id, name, input })
    },
    timer(id, ms) {
      if (timers.size >= MAX_TIMERS) return abort(failure(`The program set more than ${MAX_TIMERS} timers.`))
      const timer = setTimeout(() => timers.delete(timer) && deliver(`{"id":${id}}`), Math.min(ms, 2 ** 31 - 1))
      timers.add(timer)
    },
    finish(returned) {
      if ((returned?.length ?? 0) > MAX_OUTPUT_CHARS) abort(tooMuchOutput)
      finished = { returned }
    },
    fail: (description) => abort(failure(description)),
  }

  step(() => {
    const exits = vm.newObject()
    for (const [name, exit] of Object.entries(host) as [string, (...values: unknown[]) => void][]) {
      const handle = vm.newFunction(name, (...values) => {
        if (!over) exit(...values.map(primitive))
        return vm.undefined
      })
      vm.setProp(exits, name, handle)
    }
    api = vm.callFunction(vm.evalCode(`(${guestMain.toString()})`), vm.undefined, exits, vm.evalCode(`(${globals})`))
    ask('run', compile(vm, source))
  })

  return (json) => {
    const id = Number(/\d+/.exec(json)![0])
    callBytes -= calls.get(id) ?? 0
    calls.delete(id)
    deliver(json)
  }
}

function compile(vm: QuickJS, source: string): JSValueHandle {
  try {
    return vm.evalCode(transform(`(async () => {${source}\n})`, STRIP_TYPES).code, 'program')
  } catch (error) {
    const { message, stack } = error as Error
    const hint = /^\s*(import|export)\s/m.test(source) ? ' The code is a function body, with no imports.' : ''
    const problem = new SyntaxError(message.replace(/\((\d+):\d+\)$/, 'at line $1.') + hint)
    throw Object.assign(problem, { stack: error instanceof JSException ? stack : '' })
  }
}

let reply: (json: string) => void
parentPort!.on('message', (message: IsolateStart | string) => {
  if (typeof message === 'string') reply(message)
  else void start(message).then((started) => (reply = started))
})
