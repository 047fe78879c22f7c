import type { PendingRequest } from '#api/approvals'
import type { FeedName, Input, MethodName, Output } from '#api/contract'
import type { SessionEvent } from '#api/log'

/** What scripts/python-types.ts turns into `bridle/contract.py`. */
export interface SourceTypes {
  /** Aliases whose names the compiler does not keep. */
  named: { PendingRequest: PendingRequest; SessionEvent: SessionEvent }
  call: { [Name in MethodName]: { input: Input<Name>; output: Output<Name> } }
  subscribe: { [Name in FeedName]: { input: Input<Name>; output: Output<Name> } }
}
