inputs = {
  user_data = file("seed.yaml")
}
