class Launcher {
    String seed = "#cloud-config\n" + yaml.dump(settings);
}
