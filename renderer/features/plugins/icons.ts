// A module of its own, so that the whole set stays out of the scripts that load at start.
export * from 'lucide-react'
