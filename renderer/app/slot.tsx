import { createElement, type ComponentType, type ReactNode } from 'react'
import { Boundary } from '../ui/boundary.tsx'
import { entriesOf, type Slots } from './feature.ts'

type PropsOf<Name extends keyof Slots> = Slots[Name] extends ComponentType<infer Props> ? Props : unknown

/** Draws what every feature has put in one slot. */
export function Slot<Name extends keyof Slots>({ name, ...props }: { name: Name } & PropsOf<Name>): ReactNode {
  return (entriesOf(name) as ComponentType<object>[]).map((Entry, index) => (
    <Boundary key={index}>{createElement(Entry, props)}</Boundary>
  ))
}
