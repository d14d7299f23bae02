"""Pictures of trees. A sketch says what to show; SVG lays it out here, and DOT leaves that to Graphviz."""
