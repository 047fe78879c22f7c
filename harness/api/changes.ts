/** What the Changes view and the rewind dialog share with the harness. */
import '#capabilities/review/events'
import '#capabilities/rewind/events'

export { fileHistory, netChanges, type ChangedFile } from '#capabilities/checkpoints/events'
export { isSafe, type FileDiff, type Restoration, type Restored } from '#capabilities/checkpoints/results'
