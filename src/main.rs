fn main() -> std::process::ExitCode {
    userdata::run()
}
