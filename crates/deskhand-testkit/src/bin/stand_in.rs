//! The stand-in for the person, on this environment's desktop. It answers each line with what it has noticed.

fn main() {
    #[cfg(target_os = "linux")]
    {
        use deskhand_testkit::{User, X};
        let environment = std::env::vars().collect();
        let user = User::start(X::connect(&environment), X::connect(&environment));
        std::io::stdin().lines().for_each(|_| println!("{}", user.disturbances().join(",")));
    }
}
