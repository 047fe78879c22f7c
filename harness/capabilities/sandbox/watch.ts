import type { OwnedProcess } from '#capabilities/subprocess/subprocess'
import type { Agent } from '#core/agent/agent'
import { userMessage } from '#core/llm/messages'
import type { Backend } from '#native-sandbox/backend'
import type { Guard } from '#native-sandbox/index'
import { realPath } from '#native-sandbox/paths'
import { ruleFor, type Grant, type SandboxPolicy } from '#native-sandbox/policy'
import type { ConfinedProcess } from './sandbox.ts'

const INTERVAL_MS = 1000

interface WatchOptions {
  agent: Agent
  guard: Guard
  backend: Backend
  policy: SandboxPolicy
  /** The same policy, made again if the files behind it have changed. */
  current(): SandboxPolicy
  granted: Grant[]
}

export interface Watch {
  check(): string[]
  end(options?: { isChecked: boolean }): void
}

/** Keeps protected files as they are for as long as a confined tree lives, and tells the agent of each repair. */
export function startWatch({ agent, guard, backend, policy, current, granted }: WatchOptions): Watch {
  const watch = guard.watch(policy, backend)
  const writes = granted.flatMap((grant) =>
    grant.kind === 'path' && grant.access === 'write' ? realPath(grant.path) : [],
  )
  const endExemption = guard.exempt(
    writes,
    (target) => writes.length > 0 && writes.includes(ruleFor(policy.rules, target).path),
  )

  function check(): string[] {
    try {
      return watch.check(current())
    } catch {
      // The project's sandbox.yml is broken, which the agent's next call reports.
      return watch.check(policy)
    }
  }
  function checkAndTell(): void {
    const repairs = check()
    if (repairs.length > 0)
      agent.inject(userMessage(repairs.join('\n'), { source: 'sandbox', label: 'Protected files restored' }))
  }
  const timer = setInterval(checkAndTell, INTERVAL_MS).unref()
  return {
    check,
    end(options) {
      clearInterval(timer)
      try {
        if (!options?.isChecked) checkAndTell()
      } finally {
        endExemption()
        watch.end()
      }
    },
  }
}

export function watched(tree: OwnedProcess, watch: Watch | undefined): ConfinedProcess {
  const repairs: string[] = []
  let isOver = false
  void tree.ended.then(() => (isOver = true))
  const checked = tree.exited.then(async (code) => {
    await Promise.resolve() // usually the tree ends with the program, and then one check does
    const isLast = isOver
    repairs.push(...(watch?.check() ?? []))
    return { code, isLast }
  })
  const ended = Promise.all([checked, tree.ended]).then(([{ isLast }]) => watch?.end({ isChecked: isLast }))
  return {
    ...tree,
    repairs,
    exited: checked.then(({ code }) => code),
    ended,
    kill: () => tree.kill().then(() => ended),
  }
}
