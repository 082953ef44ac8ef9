fn main() {
    aracne_shims::main()
}
