"""What a user plugs into a search: hooks that watch it, and branchers that steer it."""
