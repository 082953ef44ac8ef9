fn main() {
    aracne_server::main()
}
