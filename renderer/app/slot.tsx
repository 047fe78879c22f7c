import { createElement, type ComponentType, type ReactNode } from 'react'
import { Boundary } from '../ui/boundary.tsx'
import { useEntries, type Slots } from './feature.ts'

type PropsOf<Name extends keyof Slots> = Slots[Name] extends ComponentType<infer Props> ? Props : unknown

const keys = new WeakMap<object, number>()
let lastKey = 0

/** By identity, so that an entry keeps its state when another comes or goes. */
function keyOf(entry: object): number {
  if (!keys.has(entry)) keys.set(entry, ++lastKey)
  return keys.get(entry)!
}

/** Draws what every feature has put in one slot. */
export function Slot<Name extends keyof Slots>({ name, ...props }: { name: Name } & PropsOf<Name>): ReactNode {
  return (useEntries(name) as ComponentType<object>[]).map((Entry) => (
    <Boundary key={keyOf(Entry)}>{createElement(Entry, props)}</Boundary>
  ))
}
