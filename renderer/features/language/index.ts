import type { Feature } from '../../app/feature.ts'
import { followSavedChoice } from './setting.tsx'

export default { start: [followSavedChoice] } satisfies Feature
