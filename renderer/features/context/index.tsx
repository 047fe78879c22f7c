import type { Feature } from '../../app/feature.ts'
import { CommandOutput, CompactionEnded, CompactionStarted } from './events.tsx'
import { Gauge } from './gauge.tsx'
import { TurnUsage } from './usage.tsx'
import './context.css'

export default {
  composerStatus: [Gauge],
  turnFooter: [TurnUsage],
  eventViews: [
    { 'compaction/start': CompactionStarted, 'compaction/end': CompactionEnded, 'command/output': CommandOutput },
  ],
} satisfies Feature
