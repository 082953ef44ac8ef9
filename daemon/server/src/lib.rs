//! The aracd daemon: its life, and adapters over one service.
