// Loaded into the host with --import. Each SIGUSR2 writes the figures since the one before, and starts afresh.
import { renameSync, writeFileSync } from 'node:fs'
import { monitorEventLoopDelay } from 'node:perf_hooks'

const file = process.env.BRIDLE_BENCH_FIGURES
const delay = monitorEventLoopDelay({ resolution: 1 })
let cpu = process.cpuUsage()
delay.enable()

process.on('SIGUSR2', () => {
  const { user, system } = process.cpuUsage(cpu)
  const figures = {
    hostPeakMb: process.resourceUsage().maxRSS / 1024,
    hostCpuMs: (user + system) / 1000,
    delayP50Ms: delay.percentile(50) / 1e6,
    delayP99Ms: delay.percentile(99) / 1e6,
    delayMaxMs: delay.max / 1e6,
  }
  writeFileSync(`${file}.part`, JSON.stringify(figures))
  renameSync(`${file}.part`, file)
  cpu = process.cpuUsage()
  delay.reset()
})
