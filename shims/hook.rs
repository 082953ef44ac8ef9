#![cfg_attr(target_env = "gnu", no_main)]

aracne_proto::platform::quick_main!(aracne_shims::main);
