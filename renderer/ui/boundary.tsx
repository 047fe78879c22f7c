import { Component, Suspense, type ReactNode } from 'react'
import { ErrorState } from './empty-state.tsx'

/** Keeps a part that fails, or is still loading, from taking the rest of the window with it. */
export class Boundary extends Component<{ loading?: ReactNode; children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {}

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error }
  }

  override render(): ReactNode {
    const { error } = this.state
    if (error) return <ErrorState error={error} retry={() => this.setState({ error: undefined })} />
    return <Suspense fallback={this.props.loading}>{this.props.children}</Suspense>
  }
}
