#cloud-config
package_update: {update}
pakages: [git]
