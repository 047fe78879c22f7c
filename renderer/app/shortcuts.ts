import { attempt } from '../ui/toast.tsx'
import { entriesOf } from './feature.ts'

export const IS_MAC = navigator.userAgent.includes('Mac')
const MAC_SIGNS: Record<string, string> = { Mod: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧', Enter: '↩', Tab: '⇥' }

export function formatKeys(keys: string): string {
  return IS_MAC
    ? keys
        .replace('Mod+Shift', 'Shift+Mod')
        .split('+')
        .map((key) => MAC_SIGNS[key] ?? key)
        .join('')
    : keys.replace('Mod', 'Ctrl')
}

function matches(keys: string, event: KeyboardEvent): boolean {
  const parts = keys.replace('Mod', IS_MAC ? 'Meta' : 'Ctrl').split('+')
  const held = { Meta: event.metaKey, Ctrl: event.ctrlKey, Alt: event.altKey, Shift: event.shiftKey }
  // With Option held, or in another script, a key types something other than its Latin letter.
  const pressed =
    /^[ -~]+$/.test(event.key) && event.key !== 'Dead' ? event.key : event.code.replace(/^(Key|Digit)/, '')
  return (
    pressed.toLowerCase() === parts.at(-1)!.toLowerCase() &&
    Object.entries(held).every(([modifier, down]) => parts.includes(modifier) === down)
  )
}

export function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || event.getModifierState('AltGraph')) return
  // What is behind a dialog must not change under it.
  if (document.querySelector('[role=dialog]')) return
  const command = entriesOf('commands').find(({ keys }) => keys?.some((one) => matches(one, event)))
  if (!command) return
  event.preventDefault()
  attempt(command.run())
}
