import type * as z from 'zod/mini'

/** One entry of the contract. `output` exists only as a type: input is checked at the door, output is ours. */
export interface Endpoint<
  Kind extends 'method' | 'feed' = 'method' | 'feed',
  Schema = z.ZodMiniType,
  Output = unknown,
> {
  kind: Kind
  input: Schema
  output?: Output
}

type Definer<Kind extends 'method' | 'feed'> = <Schema extends z.ZodMiniType>(
  input: Schema,
) => {
  returns<Output = void>(): Endpoint<Kind, Schema, Output>
}

/** A request with one answer. */
export const method: Definer<'method'> = (input) => ({ returns: () => ({ kind: 'method', input }) })

/** A subscription: the host pushes values until the client leaves. */
export const feed: Definer<'feed'> = (input) => ({ returns: () => ({ kind: 'feed', input }) })
